grok-4_5:
  label: Grok-4.5
  id: grok-4.5
  base_url: https://api.x.ai/v1
  api_key_env: XAI_API_KEY
