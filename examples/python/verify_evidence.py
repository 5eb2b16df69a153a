"""Prints a request's verified evidence, up to its first outcome as a whole.

Usage: verify_evidence.py BOOTSTRAP REGISTRY TOPIC PUBLIC_KEY_PEM REQUEST_ID
"""

import base64
import json
import re
import sys
import uuid
from pathlib import Path

from confluent_kafka import Consumer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext
from cryptography.hazmat.primitives.serialization import load_pem_public_key

bootstrap, registry, topic, pem, request_id = sys.argv[1:]
blocks = re.findall(rb"-----BEGIN.*?END PUBLIC KEY-----", Path(pem).read_bytes(), re.S)
keys = {key.public_bytes_raw()[:8].hex(): key for key in map(load_pem_public_key, blocks)}
deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry}))
consumer = Consumer(
    {"bootstrap.servers": bootstrap, "group.id": str(uuid.uuid4()), "auto.offset.reset": "earliest"}
)
consumer.subscribe([topic])

seen = set()
while message := consumer.poll(120):
    if message.error():
        sys.exit(str(message.error()))
    event = deserialize(message.value(), SerializationContext(topic, MessageField.VALUE))
    # Only what is inside `signed` is proven, so the fields beside it are not used.
    entry = json.loads(event["signed"])
    keys[entry["key_id"]].verify(base64.b64decode(event["signature"]), event["signed"].encode())
    if entry["request_id"] == request_id and entry["event_id"] not in seen:
        seen.add(entry["event_id"])
        print(entry["table"] or "(request)", entry["status"], entry["rows_changed"])
        if entry["table"] is None:
            consumer.close()
            sys.exit(0)
sys.exit("No outcome came.")
