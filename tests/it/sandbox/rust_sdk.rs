//! The sandbox's faults and limits, as Microsoft's Rust SDK sees them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use azure_core::credentials::{AccessToken, TokenCredential, TokenRequestOptions};
use azure_core_amqp::message::AmqpMessageBody;
use azure_messaging_eventhubs::{
    EventDataBatchOptions, ProducerClient, RetryOptions, StartLocation,
};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, Mac};
use serde_json::json;
use time::OffsetDateTime;

use super::clients::{Clients, builder};
use crate::support::sandbox::{HUB, Sandbox};

fn with_backlog(flags: &[&str], count: u32, body_bytes: u32) -> Sandbox {
    let sandbox = Sandbox::start(flags);
    sandbox.post(
        "/hubs/telemetry/backlog",
        json!({ "count": count, "bodyBytes": body_bytes }),
    );
    sandbox
}

#[test]
fn a_batch_comes_back_and_raw_bytes_pass_through() {
    let (sandbox, clients) = (Sandbox::start(&["--partitions=1"]), Clients::new());
    clients.run(async {
        let builder =
            ProducerClient::builder().with_custom_endpoint(format!("amqp://{}", sandbox.address));
        let producer = builder
            .open_with_connection_string(&sandbox.connection_string, None)
            .await
            .unwrap();
        let options = EventDataBatchOptions {
            partition_key: Some("k".into()),
            ..Default::default()
        };
        let batch = producer.create_batch(Some(options)).await.unwrap();
        for body in [vec![1], vec![2; 300_000]] {
            assert!(batch.try_add_event_data(body, None).unwrap());
        }
        producer.send_batch(batch, None).await.unwrap();
        producer.close().await.unwrap();
    });
    sandbox.append(
        0,
        json!([{ "rawBase64": BASE64_STANDARD.encode(b"\x00\x53\x77\xa1\x05value") }]),
    );

    let events = clients.read(&clients.reader(&sandbox, None), 3).unwrap();
    assert_eq!(events[0].event_data().body(), Some(&[1][..]));
    assert_eq!(events[1].event_data().body(), Some(&[2; 300_000][..]));
    assert_eq!(events[1].partition_key().as_deref(), Some("k"));
    assert_eq!(
        events[2].raw_amqp_message().body,
        AmqpMessageBody::Value("value".into())
    );
}

#[test]
fn a_reader_gets_no_more_than_its_credit() {
    let (sandbox, clients) = (with_backlog(&[], 100_000, 10), Clients::new());
    let reader = clients.reader(&sandbox, None);
    assert!(clients.sequences(&reader, 2000).into_iter().eq(0..2000));
    let delivered = sandbox.stats()["hubs"][HUB]["partitions"][0]["delivered"]
        .as_u64()
        .unwrap();
    assert!((2000..=2600).contains(&delivered), "{delivered}");
}

#[test]
fn a_new_epoch_reader_steals_the_partition() {
    let (sandbox, clients) = (with_backlog(&[], 1, 10), Clients::new());
    let [first, second] = [1, 2].map(|epoch| clients.reader(&sandbox, Some(epoch)));
    assert_eq!(clients.sequences(&first, 1), [0]);
    assert_eq!(clients.sequences(&second, 1), [0]);
    clients.assert_fails(&first, "LinkStolen");
    clients.assert_fails(&clients.reader(&sandbox, None), "higher epoch");
    assert_eq!(
        sandbox.stats()["hubs"][HUB]["partitions"][0]["epochs"],
        json!([1, 2])
    );
}

#[test]
fn expiry_compaction_recreation_and_new_partitions_show() {
    let (sandbox, clients) = (with_backlog(&[], 6, 10), Clients::new());
    sandbox.post(
        "/hubs/telemetry/partitions/0/expire",
        json!({ "throughSequenceNumber": 2 }),
    );
    sandbox.post(
        "/hubs/telemetry/partitions/0/compact",
        json!({ "sequenceNumbers": [4] }),
    );
    let client = clients.connect(&sandbox);
    let before = clients.run(client.get_eventhub_properties()).unwrap();
    let reader = clients.open(&client, StartLocation::SequenceNumber(0), None);
    assert_eq!(clients.sequences(&reader, 2), [3, 5]);

    sandbox.post("/hubs/telemetry/recreate", json!(null));
    sandbox.put("/hubs/telemetry/partitions", json!({ "count": 1024 }));
    clients.assert_fails(&reader, "The hub was deleted");
    let client = clients.connect(&sandbox);
    let after = clients.run(client.get_eventhub_properties()).unwrap();
    assert!(after.created_on > before.created_on);
    assert_eq!(after.partition_ids.len(), 1024);
    assert!(
        clients
            .run(client.get_partition_properties("0"))
            .unwrap()
            .is_empty
    );
    clients.assert_fails(
        &clients.open(&client, StartLocation::SequenceNumber(5), None),
        "ArgumentError",
    );
}

#[test]
fn stored_offsets_can_be_refused_while_sequence_numbers_work() {
    let (sandbox, clients) = (with_backlog(&[], 2, 10), Clients::new());
    sandbox.put("/hubs/telemetry/refuse-offsets", json!({ "enabled": true }));
    let open = |location| clients.open(&clients.connect(&sandbox), location, None);
    clients.assert_fails(
        &open(StartLocation::Offset("0".into())),
        "georeplication:invalid-offset",
    );
    assert_eq!(
        clients.sequences(&open(StartLocation::SequenceNumber(0)), 1),
        [1]
    );
}

#[test]
fn links_can_be_silenced_and_cut_and_the_key_rotated() {
    let (sandbox, clients) = (with_backlog(&[], 1, 10), Clients::new());
    let old = clients.reader(&sandbox, None);
    assert_eq!(clients.sequences(&old, 1), [0]);
    sandbox.post("/silence", json!(null));
    sandbox.append(0, json!([{ "body": "unheard" }]));
    assert_eq!(
        clients.sequences(&clients.reader(&sandbox, None), 2),
        [0, 1]
    );

    sandbox.put("/key", json!({ "key": "new" }));
    sandbox.post("/disconnect", json!(null));
    assert!(clients.read(&old, 1).is_err(), "the silent link delivered");
    clients.assert_fails(&clients.reader(&sandbox, None), "InvalidSignature");
}

#[test]
fn the_throttle_slows_a_reader_without_an_error() {
    let (sandbox, clients) = (
        with_backlog(&["--throughput-units=1"], 51, 100_000),
        Clients::new(),
    );
    let reader = clients.reader(&sandbox, None);
    let started = Instant::now();
    assert_eq!(clients.sequences(&reader, 51).len(), 51);
    // 5 MB at 2 MB/s. A busy machine only makes it longer.
    assert!(started.elapsed() > Duration::from_secs(2));
}

#[test]
fn a_throttled_send_is_refused_whole_and_its_link_stays() {
    let (sandbox, clients) = (Sandbox::start(&["--throughput-units=1"]), Clients::new());
    let builder = ProducerClient::builder()
        .with_custom_endpoint(format!("amqp://{}", sandbox.address))
        .with_retry_options(RetryOptions {
            max_retries: 0,
            ..Default::default()
        });
    let producer = clients
        .run(builder.open_with_connection_string(&sandbox.connection_string, None))
        .unwrap();
    let is_taken = |bytes: usize| match clients.run(producer.send_event(vec![0_u8; bytes], None)) {
        Ok(()) => true,
        Err(error) => {
            let error = format!("{error:?}");
            assert!(
                error.contains("ServerBusy") && error.contains("wait 4 seconds"),
                "{error}"
            );
            false
        }
    };
    // Twenty seconds' worth.
    assert!(is_taken(20_000_000) && !is_taken(1));
    sandbox.put("/throughput-units", json!({ "units": null }));
    assert!(is_taken(1));
    sandbox.put("/server-busy", json!({ "seconds": 3600 }));
    assert!(!is_taken(1));
    sandbox.put("/server-busy", json!({ "seconds": 0 }));
    assert!(is_taken(1));
    let stats = sandbox.stats();
    assert_eq!(
        [&stats["hubs"][HUB]["events"], &stats["sendsThrottled"]],
        [3, 2]
    );
}

#[test]
fn runtime_information_is_refused_above_its_rate() {
    let (sandbox, clients) = (
        Sandbox::start(&["--runtime-calls-per-second=1"]),
        Clients::new(),
    );
    let client = clients.connect(&sandbox);
    let refusal = (0..100).find_map(|_| clients.run(client.get_eventhub_properties()).err());
    assert!(
        format!("{refusal:?}").contains("Too many calls"),
        "{refusal:?}"
    );
    assert!(sandbox.stats()["peakRuntimeCallsPerSecond"].as_u64() > Some(1));
}

/// Signs tokens that live this many seconds, and tells the client that they need no renewal.
#[derive(Debug)]
struct ShortLived(i64);

#[async_trait::async_trait]
impl TokenCredential for ShortLived {
    async fn get_token(
        &self,
        _: &[&str],
        _: Option<TokenRequestOptions<'_>>,
    ) -> azure_core::Result<AccessToken> {
        let now = OffsetDateTime::now_utc();
        let claims =
            json!({ "aud": "https://eventhubs.azure.net", "exp": now.unix_timestamp() + self.0 });
        let signed = [json!({ "alg": "HS256" }), claims]
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let mac = Hmac::<sha2::Sha256>::new_from_slice(b"secret")
            .unwrap()
            .chain_update(&signed);
        let signature = BASE64_URL_SAFE_NO_PAD.encode(mac.finalize().into_bytes());
        Ok(AccessToken::new(
            format!("{signed}.{signature}"),
            now + time::Duration::DAY,
        ))
    }
}

#[test]
fn a_link_is_detached_when_its_bearer_token_expires() {
    let (sandbox, clients) = (with_backlog(&["--jwt-key=secret"], 1, 10), Clients::new());
    // On a busy machine a token may expire before the link is up.
    let attached = [2, 10, 60].into_iter().find_map(|seconds| {
        let client = clients
            .run(builder(&sandbox).open("localhost", HUB.into(), Arc::new(ShortLived(seconds))))
            .unwrap();
        let reader = clients.open(&client, StartLocation::Earliest, None);
        clients.read(&reader, 1).is_ok().then_some(reader)
    });
    clients.assert_fails(&attached.unwrap(), "ExpiredToken");
}
