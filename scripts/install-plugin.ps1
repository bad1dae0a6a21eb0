# The Windows counterpart of install-plugin.
param([string]$Hook = 'install')
$ErrorActionPreference = 'Stop'
Set-Location -LiteralPath $env:HELM_PLUGIN_DIR

if ((Test-Path go.mod) -and (Get-Command go -ErrorAction SilentlyContinue)) {
    Write-Output 'Building helm-stamp with Go'
    $version = (Select-String -Path plugin.yaml -Pattern '^version: (\S+)').Matches[0].Groups[1].Value
    $env:GOOS = $null
    $env:GOARCH = $null
    $env:CGO_ENABLED = '0'
    $env:GOWORK = 'off'
    go build -trimpath '-buildvcs=false' -ldflags "-s -w -X main.version=$version" -o bin/helm-stamp.exe ./cmd/helm-stamp
    if ($LASTEXITCODE -ne 0) { exit 1 }
} elseif ($Hook -eq 'update') {
    throw 'helm-stamp: rebuilding needs Go on PATH; the old binary is still in use'
} elseif (Test-Path helm-stamp.exe) {
    New-Item -ItemType Directory -Force bin | Out-Null
    Copy-Item helm-stamp.exe bin
} elseif (-not (Test-Path bin/helm-stamp.exe)) {
    throw 'helm-stamp: no binary for this system, and no Go on PATH to build one; run "helm plugin uninstall stamp", then install Go or this system''s archive'
}

& ./bin/helm-stamp.exe --version
exit $LASTEXITCODE
