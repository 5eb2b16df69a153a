# This file has never been built: see docs/testing.md.
FROM maven:3.9.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dquick -Parchive -DskipTests package \
    && mkdir /opt/lethe \
    && tar -xzf cli/target/lethe-*.tar.gz -C /opt/lethe --strip-components=1

FROM eclipse-temurin:17.0.15_6-jre-noble
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home lethe \
    && install -d -o lethe -m 700 /var/lib/lethe /var/lib/lethe/keys /var/lib/lethe/lake
COPY --from=build /opt/lethe /opt/lethe
COPY deploy/lethe.yaml /etc/lethe/lethe.yaml
ENV PATH=/opt/lethe/bin:$PATH
USER 10001
WORKDIR /etc/lethe
ENTRYPOINT ["lethe"]
