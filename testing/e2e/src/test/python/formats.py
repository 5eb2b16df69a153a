"""Confluent's serializers on every format: formats.py BOOTSTRAP REGISTRY RAW_TOPIC REQUEST_TOPIC (riders | request FORMAT ID)."""

import json
import sys
from datetime import datetime, timezone

from confluent_kafka import Producer
from confluent_kafka.schema_registry import (Schema, SchemaReference, SchemaRegistryClient, header_schema_id_serializer,
                                             prefix_schema_id_serializer)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format, timestamp_pb2

bootstrap, url, raw, requests, action, *more = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
producer = Producer({"bootstrap.servers": bootstrap})
SEEN = datetime(2026, 1, 2, 3, 4, 5, tzinfo=timezone.utc)

for file in ["""
    name: "geo/address.proto" package: "geo" syntax: "proto3"
    message_type { name: "Address" field { name: "street" number: 1 type: TYPE_STRING } }
    """, f"""
    name: "rider.proto" package: "rides" syntax: "proto3"
    dependency: ["geo/address.proto", "{timestamp_pb2.DESCRIPTOR.name}"]
    message_type {{ name: "Request"
      field {{ name: "request_id" number: 1 type: TYPE_STRING }}
      field {{ name: "subject_type" number: 2 type: TYPE_STRING }}
      field {{ name: "subject_ids" number: 3 type: TYPE_STRING label: LABEL_REPEATED }}
      field {{ name: "dry_run" number: 4 type: TYPE_BOOL }}
      field {{ name: "confirm" number: 5 type: TYPE_STRING }}
      field {{ name: "case_ref" number: 6 type: TYPE_STRING }}
      field {{ name: "plan_id" number: 7 type: TYPE_STRING }}
      field {{ name: "requested_at" number: 8 type: TYPE_INT64 }} }}
    message_type {{ name: "Rider"
      field {{ name: "rider_id" number: 1 type: TYPE_STRING }}
      field {{ name: "name" number: 2 type: TYPE_STRING }}
      field {{ name: "home" number: 3 type: TYPE_MESSAGE type_name: ".geo.Address" }}
      field {{ name: "seen" number: 4 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }} }}
    """]:
    descriptor_pool.Default().Add(text_format.Parse(file, descriptor_pb2.FileDescriptorProto()))


def message(name):
    return message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName("rides." + name))


def send(topic, serializer, value):
    context = SerializationContext(topic, MessageField.VALUE, headers=[])
    data = serializer(value, context)
    producer.produce(topic, data, headers=context.headers)
    return data, context


def riders():
    registry.register_schema("address.json", Schema(json.dumps({"properties": {"street": {"type": "string"}}}), "JSON"))
    json_schema = Schema(json.dumps({"title": "Rider", "properties": {"home": {"$ref": "address.json"}}}), "JSON",
                         [SchemaReference("address.json", "address.json", 1)])
    avro_schema = json.dumps({"type": "record", "name": "Rider", "fields": [
        {"name": "rider_id", "type": "string"},
        {"name": "name", "type": "string"},
        {"name": "home", "type": {"type": "record", "name": "Address", "fields": [{"name": "street", "type": "string"}]}},
        {"name": "seen", "type": {"type": "long", "logicalType": "timestamp-micros"}}]})
    for place, framing in [("payload", prefix_schema_id_serializer), ("header", header_schema_id_serializer)]:
        conf = {"schema.id.serializer": framing}
        rider = {"name": "Ann", "home": {"street": "Elm"}, "seen": SEEN}
        send(raw, AvroSerializer(registry, avro_schema, conf=conf), {**rider, "rider_id": "avro-" + place})
        send(raw, JSONSerializer(json_schema, registry, conf=conf),
             {**rider, "rider_id": "json-" + place, "seen": SEEN.isoformat()})
        value = message("Rider")(**rider, rider_id="protobuf-" + place)
        sent = send(raw, ProtobufSerializer(message("Rider"), registry, conf), value)
        assert ProtobufDeserializer(message("Rider"), {}, SchemaRegistryClient({"url": url}))(*sent) == value


def request(kind, rider):
    fields = {"request_id": "by-" + kind, "subject_type": "rider", "subject_ids": [rider], "dry_run": False,
              "confirm": "ERASE", "case_ref": "CASE"}
    if kind == "protobuf":
        conf = {"schema.id.serializer": header_schema_id_serializer}
        send(requests, ProtobufSerializer(message("Request"), registry, conf), message("Request")(**fields))
    else:
        send(requests, JSONSerializer(json.dumps({"title": "Request", "required": ["request_id"]}), registry), fields)


{"riders": riders, "request": request}[action](*more)
assert producer.flush(30) == 0
