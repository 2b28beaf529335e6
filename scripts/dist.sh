#!/usr/bin/env bash
# Builds the release archives into the given folder. Run it as `make dist`.
set -euo pipefail
mkdir -p "$1"
dist=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

notice() {
  printf '\n======== %s\n\n' "$1"
  shift
  cat "$@"
}

notices() {
  echo "srtscope's programs contain the following software."
  notice "Go" "$(go env GOROOT)/LICENSE"
  notice "uPlot" processor/internal/report/assets/vendor/uPlot.LICENSE
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
    while read -r module dir; do
      mapfile -t files < <(find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) | sort)
      notice "$module" "${files[@]:?$module has no licence file}"
    done
}

notices >"$work/THIRD_PARTY_NOTICES.txt"
"$MAKE" build BIN="$work/host"
mkdir "$work/completions"
for program in srt-capture srt-process srt-dcgm; do
  for shell in bash zsh fish; do
    "$work/host/$program" completion "$shell" >"$work/completions/$program.$shell"
  done
done

archives=()
for target in amd64:x86_64 arm64:aarch64; do
  arch=${target%:*} compiler=${target#*:}-linux-gnu-gcc
  [[ $arch == "$(go env GOHOSTARCH)" ]] && compiler=$(go env CC)
  name=srtscope-$VERSION-linux-$arch
  "$MAKE" build BIN="$work/$name/bin" GOOS=linux GOARCH="$arch" CC="$compiler"
  cp -r README.md docs examples "$work/completions" "$work/THIRD_PARTY_NOTICES.txt" "$work/$name"
  cp -r --parents testdata/README.md testdata/v1 "$work/$name" # the manual links to these
  tar -C "$work" --owner 0 --group 0 --sort name -czf "$dist/$name.tar.gz" "$name"
  archives+=("$name.tar.gz")
done
cd "$dist"
sha256sum "${archives[@]}" | tee SHA256SUMS
