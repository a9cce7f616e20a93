minimax-m3:
  label: MiniMax-M3
  id: MiniMax-M3
  base_url: https://api.minimax.io/v1
  api_key_env: MINIMAX_API_KEY
