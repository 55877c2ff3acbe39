# Copy to site/site.yaml. Keep data_dir, redis and console as they are.
data_dir: /data
redis: ${REDIS_URL}
console:
  url: ${CONSOLE_URL}
  admin_token: ${ADMIN_TOKEN}
  scrape_token: ${SCRAPE_TOKEN}

# Variables of your own, such as CCTV_PASSWORD, go in cameras.env.
# defaults: {username: viewer, password: "${CCTV_PASSWORD}"}
cameras:
  platform-4:
    url: rtsp://192.0.2.31/Streaming/Channels/101
    alerts:
      warning: {people: 300}
