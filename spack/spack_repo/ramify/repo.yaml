repo:
  namespace: ramify
  api: v2.0
