uploads:
  folder: /srv/uploads
  max_size_mb: 500
  cleanup:
    enabled: false
    keep_days: 30
