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
        leaves:
          files: ["**/internal/budget/*.go", "**/internal/client/*.go", "**/internal/exposition/*.go", "**/internal/maybe/*.go", "**/internal/paged/*.go", "!$test"]
          deny: &others [{pkg: srtscope, desc: "not in this layer; see docs/architecture.md"}]
        schema:
          files: ["**/schema/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/internal/client]
          deny: *others
        procid:
          files: ["**/internal/procid/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema]
          deny: *others
        lockfile:
          files: ["**/internal/lockfile/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/atomicfile, srtscope/internal/openfile, srtscope/internal/procid]
          deny: *others
        reason:
          files: ["**/internal/reason/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/maybe]
          deny: *others
        window:
          files: ["**/internal/window/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/atomicfile, srtscope/internal/client, srtscope/internal/maybe, srtscope/internal/openfile, srtscope/internal/outfile, srtscope/internal/reason]
          deny: *others
        audit:
          files: ["**/dcgm/audit/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/client, srtscope/internal/reason]
          deny: *others
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/exposition]
          deny: *others
        launcher:
          files: ["**/launcher/**", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/launcher, srtscope/internal/distinct, srtscope/internal/engine, srtscope/internal/hostname, srtscope/internal/reason]
          deny: *others
        scraper:
          files: ["**/scraper/**", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/scraper, srtscope/internal/fetch, srtscope/internal/openfile, srtscope/internal/scrapeerror]
          deny: *others
        child:
          files: ["**/internal/child/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/internal/procid]
          deny: *others
        fetch:
          files: ["**/internal/fetch/*.go", "**/internal/ready/*.go", "!$test"]
          list-mode: lax
          allow: [srtscope/schema, srtscope/internal/budget, srtscope/internal/engine, srtscope/internal/exposition, srtscope/internal/fetch, srtscope/internal/patient, srtscope/internal/reason, srtscope/internal/scrapeerror]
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
        sidecar-output:
          files: ["**/internal/sidecar/*.go", "!$test"]
          deny:
            - {pkg: srtscope/internal/cli, desc: "printing and exit codes are for cmd"}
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
            - srtscope/internal/client
            - srtscope/internal/distinct
            - srtscope/internal/engine
            - srtscope/internal/exposition
            - srtscope/internal/hostname
            - srtscope/internal/lockfile
            - srtscope/internal/maybe
            - srtscope/internal/openfile
            - srtscope/internal/outfile
            - srtscope/internal/powerwindow
            - srtscope/internal/procid
            - srtscope/internal/reason
            - srtscope/internal/runname
            - srtscope/internal/scrapeerror
            - srtscope/internal/window
          deny: *others

        # The processor's stages. Each may import only these of the others.
        stage-capture:
          files: ["**/processor/internal/capture/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture, srtscope/processor/internal/paged]
          deny: &stages [{pkg: srtscope/processor, desc: "not an earlier stage; see docs/architecture.md"}]
        stage-export:
          files: ["**/processor/internal/export/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture]
          deny: *stages
        stage-signals:
          files: ["**/processor/internal/signals/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/paged, srtscope/processor/internal/capture]
          deny: *stages
        stage-bounds:
          files: ["**/processor/internal/bounds/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture, srtscope/processor/internal/signals]
          deny: *stages
        stage-status:
          files: ["**/processor/internal/status/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture, srtscope/processor/internal/signals]
          deny: *stages
        stage-stats:
          files: ["**/processor/internal/stats/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/paged, srtscope/processor/internal/capture, srtscope/processor/internal/signals]
          deny: *stages
        stage-energy:
          files: ["**/processor/internal/energy/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/signals, srtscope/processor/internal/stats, srtscope/processor/internal/energy]
          deny: *stages
        stage-figure:
          files: ["**/processor/internal/figure/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/stats, srtscope/processor/internal/energy]
          deny: *stages
        stage-run:
          files: ["**/processor/internal/run/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/stats, srtscope/processor/internal/figure]
          deny: *stages
        stage-tables:
          files: ["**/processor/internal/tables/**", "!$test"]
          list-mode: lax
          allow:
            - srtscope/processor/internal/paged
            - srtscope/processor/internal/capture
            - srtscope/processor/internal/signals
            - srtscope/processor/internal/stats
            - srtscope/processor/internal/energy
            - srtscope/processor/internal/run
            - srtscope/processor/internal/tables
          deny: *stages
        stage-analysis:
          files: ["**/processor/internal/analysis/**", "!$test"]
          list-mode: lax
          allow:
            - srtscope/processor/internal/figure
            - srtscope/processor/internal/settings
            - srtscope/processor/internal/run
            - srtscope/processor/internal/analysis
          deny: *stages
        stage-metric:
          files: ["**/processor/internal/metric/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/stats, srtscope/processor/internal/run]
          deny: *stages
        stage-settings:
          files: ["**/processor/internal/settings/*.go", "!$test"]
          deny: *stages
        stage-reported:
          files: ["**/processor/internal/settings/reported/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture, srtscope/processor/internal/settings]
          deny: *stages
        stage-hostreadings:
          files: ["**/processor/internal/hostreadings/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture, srtscope/processor/internal/signals, srtscope/processor/internal/energy]
          deny: *stages
        stage-sources:
          files: ["**/processor/internal/sources/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/capture, srtscope/processor/internal/run, srtscope/processor/internal/tables]
          deny: *stages
        stage-results:
          files: ["**/processor/internal/results/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/sources]
          deny: *stages
        stage-stored:
          files: ["**/processor/internal/stored/**", "!$test"]
          list-mode: lax
          allow: [srtscope/processor/internal/run, srtscope/processor/internal/sources]
          deny: *stages
        stage-report:
          files: ["**/processor/internal/report/**", "!$test"]
          list-mode: lax
          allow:
            - srtscope/processor/internal/stats
            - srtscope/processor/internal/figure
            - srtscope/processor/internal/run
            - srtscope/processor/internal/analysis
            - srtscope/processor/internal/report
          deny: *stages
        after-the-run:
          files: ["**/processor/internal/run/**", "**/processor/internal/analysis/**", "**/processor/internal/metric/**", "**/processor/internal/report/**", "!$test"]
          deny:
            - {pkg: srtscope/dcgm, desc: &alone "these work from a processed directory alone"}
            - {pkg: srtscope/internal/window, desc: *alone}
            - {pkg: srtscope/internal/powerwindow, desc: *alone}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [srtscope]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
