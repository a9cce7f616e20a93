glm-5_2:
  label: GLM-5.2
  id: glm-5.2
  base_url: https://api.z.ai/api/paas/v4
  api_key_env: ZAI_API_KEY
