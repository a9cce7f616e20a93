gemini-3_5-flash:
  label: Gemini-3.5-Flash
  id: gemini-3.5-flash
  base_url: https://generativelanguage.googleapis.com/v1beta/openai
  api_key_env: GEMINI_API_KEY
