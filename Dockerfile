FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo rustc --locked --profile dist --bin eventhub-capture -- -C target-feature=+crt-static

FROM scratch
LABEL org.opencontainers.image.title="eventhub-capture" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /src/target/dist/eventhub-capture /eventhub-capture
USER 65532:65532
ENTRYPOINT ["/eventhub-capture"]
