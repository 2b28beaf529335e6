# The SGLang router serves its metrics on --router-metrics-port, not on the port listed here.
frontend: {type: sglang-router, endpoints: ["node01:8000"]}
processes:
  - {role: prefill, worker: 0, host: node01, http_port: 6100, gpus: [0, 1]}
  - {role: prefill, worker: 1, host: node01, http_port: 6132, gpus: [2, 3]}
  - {role: decode,  worker: 0, host: node02, http_port: 6100, gpus: 0-3}
