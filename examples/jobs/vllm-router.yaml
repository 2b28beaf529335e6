# The vLLM router sends requests to every process that has an http_port, so each is scraped.
# It binds its metrics to loopback by default: run the sidecar on its node, or change that.
frontend: {type: vllm-router, endpoints: ["node01:8000"]}
processes:
  - {role: agg, worker: 0, rank: 0, host: node01, http_port: 6100, gpus: 0-3}
  - {role: agg, worker: 0, rank: 4, host: node02, http_port: 6100, gpus: 0-3, data_parallel: true}
