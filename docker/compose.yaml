# The results server, and a GPU test run that uploads to it; see docs/guides/containers.md.
name: dejaroc

services:
  server:
    image: dejaroc-server
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: server
      args: &arguments
        BASE: ${BASE:-ubuntu:24.04}
    environment:
      DEJAROC_TOKEN: &token ${DEJAROC_TOKEN:?set it to the secret that uploads need}
    ports:
      - ${PUBLISH:-127.0.0.1:8080}:8080
    volumes:
      - results:/work
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  test:
    profiles: [test]
    image: dejaroc-test
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: test
      args: *arguments
    depends_on: [server]
    environment:
      DEJAROC_ROCM: /opt/rocm
      DEJAROC_TOKEN: *token
      DEJAROC_UPLOAD: http://server:8080
    volumes:
      - ${ROCM_PATH:-/opt/rocm}:/opt/rocm:ro
      - runs:/work
    init: true
    devices: [/dev/kfd, /dev/dri]
    # Where /dev/kfd belongs to another group, give its number.
    group_add: ["${GPU_GROUP:-video}"]
    ipc: host
    cap_add: [SYS_PTRACE]
    security_opt: [seccomp=unconfined]

volumes:
  results:
  runs:
