"""Self-hosted models: vLLM's own server as a process, and the GPU time that it uses. Ray's part is the sweep's."""
