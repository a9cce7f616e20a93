# On Chat Completions, it refuses tools together with reasoning.
gpt-5_5:
  label: GPT-5.5
  id: gpt-5.5
  base_url: https://api.openai.com/v1
  api_key_env: OPENAI_API_KEY
  api: responses
  stream: true
  params:
    store: false
    include: [reasoning.encrypted_content]
