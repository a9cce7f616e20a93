deepseek-v4-pro:
  label: DeepSeek-V4-Pro
  id: deepseek-v4-pro
  base_url: https://api.deepseek.com
  api_key_env: DEEPSEEK_API_KEY
