# A run reports its own progress, so Kedro logs only what goes wrong. Nothing is logged to a file.
version: 1
disable_existing_loggers: false

handlers:
  console:
    class: logging.StreamHandler

loggers:
  kedro:
    level: WARNING
  kedro.pipeline.node:  # it would repeat each error before the error itself is shown
    level: CRITICAL
  carpal:
    level: WARNING
  carpal.progress:
    level: INFO
    propagate: false

root:
  handlers: [console]
