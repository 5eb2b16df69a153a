"""What InteropIT has other people's libraries do: outside.py BOOTSTRAP REGISTRY ACTION ARG..."""

import json
import sys
from decimal import Decimal

from confluent_kafka import Consumer, KafkaError, Producer
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from deltalake import DeltaTable, QueryBuilder

bootstrap, url, action, target, *fields = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
context = SerializationContext(target, MessageField.VALUE)


def record(name, /, **types):
    members = [{"name": field, "type": kind} for field, kind in types.items()]
    return json.dumps({"type": "record", "name": name, "fields": members})


def produce():
    """Two records under two versions of a schema, the first of which refers to another."""
    fare = {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}
    registry.register_schema("geo/address", Schema(record("Address", street="string"), "AVRO"))
    first = Schema(
        record("Rider", rider_id="string", name="string", home="Address", fare=fare),
        "AVRO",
        [SchemaReference("Address", "geo/address", 1)],
    )
    second = Schema(record("Rider", fare=fare, name="string", rider_id="string", extra="int"), "AVRO")
    producer = Producer({"bootstrap.servers": bootstrap})
    for schema, value in [
        (first, {"rider_id": "A", "name": "Ann", "home": {"street": "Elm"}}),
        (second, {"rider_id": "B", "name": "Bob", "extra": 1}),
    ]:
        serializer = AvroSerializer(registry, schema)
        producer.produce(target, serializer({**value, "fare": Decimal("12.50")}, context))
    assert producer.flush(30) == 0


def consume():
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": "outside-" + target,
            "auto.offset.reset": "earliest",
            "enable.partition.eof": True,
        }
    )
    consumer.subscribe([target])
    while not (message := consumer.poll(60)).error():
        value = AvroDeserializer(registry)(message.value(), context)
        print(*(value[field] for field in fields))
    assert message.error().code() == KafkaError._PARTITION_EOF
    consumer.close()


def read():
    query = QueryBuilder().register("t", DeltaTable(target))
    rows = query.execute("select rider_id, name from t order by 1").read_all()
    for row in zip(rows["rider_id"].to_pylist(), rows["name"].to_pylist()):
        print(*row)


{"produce": produce, "consume": consume, "read": read}[action]()
