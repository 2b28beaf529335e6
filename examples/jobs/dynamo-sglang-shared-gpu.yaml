# Dynamo with SGLang, prefill and decode on one GPU. The ports tell the two workers apart.
# The energy of a shared GPU is an estimate, and is not split by role.
frontend: {type: dynamo, endpoints: ["localhost:8000"]}
processes:
  - {role: prefill, host: localhost, sys_port: 8081, gpus: [0]}
  - {role: decode,  host: localhost, sys_port: 8082, gpus: [0]}
