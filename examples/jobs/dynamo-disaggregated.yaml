# Dynamo with two frontends behind nginx. List the frontends, never nginx.
# Each worker's leader is scraped on its sys_port; the follower on node03 is not.
frontend: {type: dynamo, endpoints: ["node02:8180", "node03:8180"]}
concurrencies: [4, 16]
processes:
  - {role: prefill, worker: 0, rank: 0, host: node01, sys_port: 7500, gpus: [0, 1, 2, 3]}
  - {role: decode,  worker: 0, rank: 0, host: node02, sys_port: 7501, gpus: [0, 1, 2, 3]}
  - {role: decode,  worker: 0, rank: 1, host: node03, sys_port: 7502, gpus: [0, 1, 2, 3]}
