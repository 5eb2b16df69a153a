"""Asks for one person's erasure.

Usage: request_erasure.py BOOTSTRAP REGISTRY TOPIC REQUEST_ID SUBJECT_TYPE ID CASE
"""

import sys
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

bootstrap, registry, topic, request_id, subject_type, subject_id, case = sys.argv[1:]
schema = (Path(__file__).parents[2] / "schemas/src/main/avro/ErasureRequest.avsc").read_text()
serialize = AvroSerializer(SchemaRegistryClient({"url": registry}), schema)

request = {
    "request_id": request_id,
    "subject_type": subject_type,
    "subject_ids": [subject_id],
    # Without these three it is a plan, and changes nothing.
    "dry_run": False,
    "confirm": "ERASE",
    "case_ref": case,
}
errors = []
producer = Producer({"bootstrap.servers": bootstrap})
value = serialize(request, SerializationContext(topic, MessageField.VALUE))
producer.produce(topic, value, request_id, on_delivery=lambda error, _: errors.append(error))
if producer.flush(30) or any(errors):
    sys.exit("The request was not delivered.")
