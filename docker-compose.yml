# Kafka, Confluent's Schema Registry and Lethe's apps, on the demo's contracts. This file is
# validated, and has never been run: see docs/deployment.md.
name: lethe

x-lethe: &lethe
  image: lethe:0.1.0
  pull_policy: never   # 'init' builds it, once for all
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - keys:/var/lib/lethe/keys
    - lake:/var/lib/lethe/lake
    - ./deploy/lethe.yaml:/etc/lethe/lethe.yaml:ro
    - ./contracts:/opt/lethe/contracts:ro

x-app: &app
  <<: *lethe
  restart: unless-stopped
  stop_grace_period: 2m
  depends_on:
    init:
      condition: service_completed_successfully
    schema-registry:
      condition: service_healthy
  healthcheck:
    test: curl --fail --silent http://127.0.0.1:9464/ready
    interval: 10s
    timeout: 5s
    start_period: 90s

x-mirror: &mirror
  <<: *app
  profiles: [postgres]
  volumes:
    - keys:/var/lib/lethe/keys
    - lake:/var/lib/lethe/lake
    - ./deploy/postgres.yaml:/etc/lethe/lethe.yaml:ro
    - ./examples/postgres/contracts:/opt/lethe/contracts:ro

services:
  kafka:
    image: apache/kafka:4.1.0
    user: appuser
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:19092
      interval: 10s
      timeout: 10s
      retries: 12

  schema-registry:
    image: confluentinc/cp-schema-registry:7.9.0
    user: appuser
    depends_on:
      kafka:
        condition: service_healthy
    ports:
      - 127.0.0.1:8081:8081
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:19092
    healthcheck:
      test: curl --fail --silent http://localhost:8081/subjects
      interval: 10s
      timeout: 5s
      retries: 12

  init:
    <<: *lethe
    build: .
    pull_policy: build
    command: [init]

  stream:
    <<: *app
    command: [stream]
    ports:
      - 127.0.0.1:9464:9464

  eraser:
    <<: *app
    command: [eraser]
    ports:
      - 127.0.0.1:9465:9464

  keeper:
    <<: *app
    command: [keeper]
    ports:
      - 127.0.0.1:9466:9464

  # For a token: docker compose run --rm cli desk token NAME --role requester approver
  desk:
    <<: *app
    command: [desk]
    ports:
      - 127.0.0.1:8480:8480
    healthcheck:
      test: curl --fail --silent --output /dev/null http://127.0.0.1:8480/v1/openapi.json
      interval: 10s
      timeout: 5s
      start_period: 90s

  # For commands: docker compose run --rm cli status
  cli:
    <<: *lethe
    profiles: [cli]
    depends_on:
      init:
        condition: service_completed_successfully

  # The rest is docs/change-data.md: docker compose --profile postgres up
  postgres:
    image: postgres:15
    profiles: [postgres]
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_PASSWORD: postgres
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - ./examples/postgres/schema.sql:/docker-entrypoint-initdb.d/schema.sql:ro
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U postgres
      interval: 5s
      retries: 12

  connector:
    image: quay.io/debezium/connect:3.7
    profiles: [postgres]
    depends_on:
      kafka:
        condition: service_healthy
      postgres:
        condition: service_healthy
    working_dir: /tmp
    volumes:
      - ./examples/postgres:/example:ro
    entrypoint:
      - bash
      - -ec
      - |
        sed 's/127.0.0.1:9092/kafka:19092/' /example/worker.properties > worker.properties
        echo plugin.path=/kafka/connect >> worker.properties
        sed 's/127.0.0.1/postgres/' /example/connector.properties > connector.properties
        exec /kafka/bin/connect-standalone.sh worker.properties connector.properties

  mirror-stream:
    <<: *mirror
    command: [stream]

  mirror-keeper:
    <<: *mirror
    command: [keeper]

  mirror-eraser:
    <<: *mirror
    command: [eraser]

volumes:
  kafka:
  keys:
  lake:
