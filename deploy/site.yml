# A site file with every part. Delete what you do not need, then run `paddlemine watch site.yml --check`.
# docs/reference/site.md explains the cameras, the rules and the page, and docs/reference/outputs.md the outputs.
# Paths are relative to this file. ${NAME} comes from the environment, so that no password stands here.

store: events/
retention: {media_days: 30, event_days: 365, gigabytes: 20}

cameras:
  - name: 一号皮带机头
    source: rtsp://admin:${CAMERA_PASSWORD}@192.168.1.64:554/stream
    model: bundles/belt
    belt: 一号皮带
    rules:
      - type: contact
        subject: miner
        zone: belt
        exempt: [[[0.3, 0.1], [0.7, 0.1], [0.7, 0.2], [0.3, 0.2]]] # a footbridge, drawn on the page's Zones tab
      - {type: deviation, warning: 0.05, alarm: 0.1}

  - name: 一号皮带煤量
    source: rtsp://admin:${CAMERA_PASSWORD}@192.168.1.65:554/stream
    model: bundles/flow
    belt: 一号皮带 # no request rises while the camera above has a warning or an alarm
    rules:
      - {type: load, speeds: {little: 60, moderate: 80, much: 100}, dwell: 30}

  - name: 转载点
    source: rtsp://admin:${CAMERA_PASSWORD}@192.168.1.66:554/stream
    model: bundles/chute
    belt: 一号皮带
    rules:
      - {type: coverage, subject: coal, zone: [[0.3, 0.4], [0.7, 0.4], [0.7, 0.9], [0.3, 0.9]]}

  - name: 电机车
    source: rtsp://admin:${CAMERA_PASSWORD}@192.168.1.67:554/stream
    model: [bundles/track, bundles/obstacle]
    moving: true
    rules:
      - {type: obstacle, zone: track}

  - name: 工作面
    source: rtsp://admin:${CAMERA_PASSWORD}@192.168.1.68:554/stream
    model: bundles/coalrock
    moving: true
    rules:
      - {type: interface}

page:
  host: 192.168.1.20 # this machine's address; without it, the page is for this machine alone
  port: 8080
  password: ${PAGE_PASSWORD}

outputs:
  # A PLC polls us.
  - {type: modbus, host: 192.168.1.20, port: 502, allow: [192.168.1.10]}

  # Or we write to a PLC's holding registers 1000 to 1199, which its program must set aside.
  - {type: modbus, name: plc, mode: client, host: 192.168.1.10, unit: 1, address: 1000, count: 200}

  - type: mqtt
    host: 192.168.1.30
    topic: mine/belt1
    username: paddlemine
    password: ${MQTT_PASSWORD}
    ca: plant-ca.pem # turns TLS on, at port 8883

  - {type: webhook, url: "https://192.168.1.31/alarms", ca: plant-ca.pem, secret: "${WEBHOOK_SECRET}"}

  - type: webhook
    url: https://oapi.dingtalk.com/robot/send?access_token=${DINGTALK_TOKEN}
    secret: ${DINGTALK_SECRET}

  - type: webhook
    url: https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=${WECOM_KEY}
