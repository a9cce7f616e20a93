kimi-k3:
  label: Kimi-K3
  id: kimi-k3
  base_url: https://api.moonshot.ai/v1
  api_key_env: MOONSHOT_API_KEY
  stream: true
