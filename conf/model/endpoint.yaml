# Any OpenAI-compatible server, described on the command line. Results call it by its id.
endpoint:
  only_when_named: true
  id: null
  base_url: null
  api_key_env: null
