# trtllm-serve's orchestrator, a context worker and a generation worker.
frontend: {type: trtllm_serve, endpoints: ["node01:8000"]}
processes:
  - {role: prefill, host: node01, http_port: 6100, gpus: 0-3}
  - {role: decode,  host: node02, http_port: 6100, gpus: 0-3}
