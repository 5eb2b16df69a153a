package dev.lethe.eraser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Retention;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.schemas.ErasureEvidence;
import dev.lethe.schemas.NotCovered;
import dev.lethe.schemas.ProofEvidence;
import dev.lethe.schemas.ProofFinding;
import dev.lethe.schemas.ProofRead;
import dev.lethe.schemas.ProofUnreached;
import dev.lethe.schemas.ProofWaiver;
import dev.lethe.schemas.RetentionEvidence;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import dev.lethe.wire.Framing;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Ledger entries as records of the evidence topics. */
final class EvidenceRecords {
  private final Topics topics;
  private final int erasureSchema;
  private final int retentionSchema;

  EvidenceRecords(Topics topics, SchemaRegistry registry) {
    this.topics = topics;
    this.erasureSchema = registry.register(topics.evidence(), ErasureEvidence.getClassSchema());
    this.retentionSchema =
        registry.register(topics.retentionEvidence(), RetentionEvidence.getClassSchema());
  }

  ProducerRecord<byte[], byte[]> of(Entry entry) {
    if (entry.event() instanceof Retention run) {
      return record(
          topics.retentionEvidence(), run.runId(), retentionSchema, retention(entry, run));
    }
    Evidence evidence = (Evidence) entry.event();
    return record(topics.evidence(), evidence.requestId(), erasureSchema, erasure(entry, evidence));
  }

  private static ProducerRecord<byte[], byte[]> record(
      String topic, String key, int schemaId, SpecificRecordBase event) {
    SpecificDatumWriter<SpecificRecordBase> writer =
        new SpecificDatumWriter<>(event.getSchema(), event.getSpecificData());
    byte[] value = Framing.frame(schemaId, encoder -> writer.write(event, encoder));
    return new ProducerRecord<>(topic, key.getBytes(UTF_8), value);
  }

  private static RetentionEvidence retention(Entry entry, Retention run) {
    return RetentionEvidence.newBuilder()
        .setEventId(entry.header().eventId())
        .setRunId(run.runId())
        .setCaseRef(run.caseRef())
        .setTable(run.table())
        .setStatus(Words.of(run.status()))
        .setWindow(run.window())
        .setCutoff(run.cutoff())
        .setAgeColumn(run.ageColumn())
        .setOldest(run.oldest())
        .setRows(run.rows())
        .setRowsExpired(run.rowsExpired())
        .setRowsWithoutAge(run.rowsWithoutAge())
        .setRowsHeld(run.rowsHeld())
        .setRowsDeleted(run.rowsDeleted())
        .setVersion(run.version())
        .setOccurredAt(entry.header().occurredAt())
        .setNotes(run.notes())
        .setSigned(entry.signed())
        .setSignature(entry.signature())
        .build();
  }

  private static ErasureEvidence erasure(Entry entry, Evidence evidence) {
    Outcome outcome = evidence.outcome();
    return ErasureEvidence.newBuilder()
        .setEventId(entry.header().eventId())
        .setRequestId(evidence.requestId())
        .setCaseRef(evidence.caseRef())
        .setTable(outcome.table())
        .setStatus(Words.of(outcome.status()))
        .setStrategy(outcome.strategy())
        .setRowsMatched(outcome.rowsMatched())
        .setRowsChanged(outcome.rowsChanged())
        .setRowsRemaining(outcome.rowsRemaining())
        .setVersionBefore(outcome.versionBefore())
        .setVersionAfter(outcome.versionAfter())
        .setContractVersion(outcome.contractVersion())
        .setSubjectType(evidence.subjectType())
        .setSubjectCount(evidence.subjectCount())
        .setSubjectsDigest(evidence.subjectsDigest())
        .setOccurredAt(entry.header().occurredAt())
        .setDueAt(evidence.dueAt())
        .setReason(outcome.reason() == null ? null : Words.of(outcome.reason()))
        .setNotes(outcome.notes())
        .setNotCovered(
            outcome.notCovered().stream()
                .map(gap -> new NotCovered(gap.kind(), gap.name()))
                .toList())
        .setCaveats(outcome.caveats().stream().map(Words::of).toList())
        .setProofs(outcome.proofs().stream().map(EvidenceRecords::proof).toList())
        .setSigned(entry.signed())
        .setSignature(entry.signature())
        .build();
  }

  private static ProofEvidence proof(ProofRecord proof) {
    ProofRecord.Read read = proof.read();
    return new ProofEvidence(
        Words.of(proof.stage()),
        Words.of(proof.basis()),
        proof.sought(),
        read == null
            ? null
            : new ProofRead(
                read.places(),
                read.files(),
                read.bytes(),
                read.filesPassedOver(),
                read.passedOver()),
        proof.findings().stream()
            .map(
                one ->
                    new ProofFinding(
                        one.place(), one.column(), one.kind(), one.count(), one.wayOn()))
            .toList(),
        proof.unreached().stream().map(one -> new ProofUnreached(one.place(), one.why())).toList(),
        proof.unlisted(),
        proof.waived().stream()
            .map(
                one ->
                    new ProofWaiver(
                        one.place(), one.column(), one.reason(), one.by(), one.standingId()))
            .toList());
  }
}
