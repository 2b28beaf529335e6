version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [float-compare] # many values must be exact
    depguard:
      # Each rule lists the packages of this module that a layer may import. Tests may import any.
      rules:
        schema-and-exposition:
          files: ["**/schema/*.go", "**/internal/exposition/*.go", "!$test"]
          deny: &others [{pkg: srtscope, desc: "not in this layer; see docs/architecture.md"}]
        audit:
          files: ["**/dcgm/audit/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema]
          deny: *others
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/exposition]
          deny: *others
        launcher:
          files: ["**/launcher/**", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/launcher, srtscope/internal/engine]
          deny: *others
        scraper:
          files: ["**/scraper/**", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/scraper]
          deny: *others
        dcgm:
          files: ["**/dcgm/**", "!$test"]
          deny:
            - {pkg: srtscope/launcher, desc: "the sidecar joins these"}
            - {pkg: srtscope/scraper, desc: "the sidecar joins these"}
            - {pkg: srtscope/processor, desc: "capture never depends on the processor"}
            - {pkg: srtscope/internal/sidecar, desc: "imports run from the sidecar down"}
        sidecar:
          files: ["**/internal/sidecar/*.go", "**/cmd/srt-capture/*.go", "!$test"]
          deny:
            - {pkg: srtscope/processor, desc: "capture never depends on the processor"}
            - {pkg: srtscope/dcgm/agent, desc: "only srt-dcgm needs cgo"}
            - {pkg: srtscope/internal/sim, desc: "the simulation is never shipped"}
        processor:
          files: ["**/processor/**", "**/cmd/srt-process/*.go", "!$test"]
          list-mode: lax
          allow:
            - srtscope/schema
            - srtscope/processor
            - srtscope/dcgm/audit
            - srtscope/internal/atomicfile
            - srtscope/internal/buildinfo
            - srtscope/internal/cli
            - srtscope/internal/engine
            - srtscope/internal/exposition
          deny: *others

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [srtscope]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
