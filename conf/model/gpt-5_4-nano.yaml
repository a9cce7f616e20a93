# Not in the paper: a cheap model to try ebench with.
gpt-5_4-nano:
  label: GPT-5.4-nano
  id: gpt-5.4-nano
  base_url: https://api.openai.com/v1
  api_key_env: OPENAI_API_KEY
  api: responses
  stream: true
  params:
    store: false
    include: [reasoning.encrypted_content]
