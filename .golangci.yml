version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, modernize, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [descripton] # our example of a model's slip
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
