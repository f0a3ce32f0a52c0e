//! The worker speaks AMQP without Microsoft's clients, and has never met Azure. So it must say what
//! those clients say, field by field, but for the differences that are listed here.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use azure_messaging_eventhubs::{
    ConsumerClient, OpenReceiverOptions, StartLocation, StartPosition,
};
use fe2o3_amqp_types::messaging::message::DecodeIntoMessage;
use fe2o3_amqp_types::messaging::{Body, Message};
use fe2o3_amqp_types::performatives::{Attach, Performative};
use fe2o3_amqp_types::primitives::Value;
use fe2o3_amqp_types::sasl::SaslInit;
use futures::TryStreamExt;
use regex_lite::Regex;

use crate::support::link_proxy::LinkProxy;
use crate::support::python;
use crate::support::rig::Rig;

/// The end of a field's name, and why it differs.
type Differences = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const UNLIKE_BOTH: Differences = &[
    ("open properties", "The client's own name and version"),
    ("open idle_time_out", "Neither announces one, and so neither notices a dead peer"),
    ("begin incoming_window", "Ours bounds the bytes that a link may have in flight"),
    ("begin outgoing_window", "No limit in any session, as in the Rust client's for events"),
    ("events properties", "The receiver's name, spelt as by the JavaScript client"),
];

/// In these we side with the Python client.
#[rustfmt::skip]
const UNLIKE_RUST: Differences = &[
    ("open channel_max", "A session for each link needs more than 256"),
    ("open desired_capabilities", "It misspells geo-replication, and puts it on the connection"),
    ("events desired_capabilities", "Geo-replication belongs here"),
    ("initial_delivery_count", "Only a sender has one"),
];

/// In these we side with the Rust client.
#[rustfmt::skip]
const UNLIKE_PYTHON: Differences = &[
    ("sasl initial_response", "Absent, not empty"),
    ("open container_id", "Always a UUID"),
    ("open max_frame_size", "A window counts frames, so small ones bound its bytes better"),
    ("snd_settle_mode", "The hub may choose"),
    ("Sender name", "Named after the address for replies"),
    ("Receiver name", "Likewise"),
    ("Sender address", "A sender's source has none"),
    ("Receiver target", "Replies go to an address of our own"),
    ("sastoken properties", "Requests are numbered, and name that address"),
    ("eventhub properties", "Likewise"),
    ("partition properties", "Likewise"),
    ("eventhub body", "Null, not absent"),
    ("partition body", "Likewise"),
    ("sastoken name", "A token is put for the very node that it is used on"),
    ("events address", "With no port"),
    ("events filter", "Its descriptor is a number, and no space follows the operator"),
    ("events target", "It has no address"),
    ("events max_message_size", "None: a larger event must arrive, or stall with our reason"),
];

/// For each field of each frame that sets something up or asks something, the values that it had.
#[derive(Default)]
struct Said(BTreeMap<String, BTreeSet<String>>);

macro_rules! note {
    ($said:expr, $topic:expr, $frame:expr, $($field:ident),+) => {
        $($said.note(&format!("{} {}", $topic, stringify!($field)), &$frame.$field);)+
    };
}

impl Said {
    fn through(proxy: &LinkProxy) -> Self {
        let mut said = Self::default();
        for mut bytes in proxy.take_sent().iter().map(Vec::as_slice) {
            while let Some(length) = bytes.first_chunk() {
                let is_header = length == b"AMQP";
                let length = if is_header {
                    8
                } else {
                    u32::from_be_bytes(*length)
                };
                let frame;
                (frame, bytes) = bytes.split_at(length as usize);
                match (frame[5], &frame[8..]) {
                    _ if is_header => said.note("protocol", frame),
                    (_, []) => {}
                    (0, body) => said.note_frame(body),
                    (_, body) => {
                        let init: SaslInit = serde_amqp::from_slice(body).unwrap();
                        note!(said, "sasl", init, mechanism, initial_response, hostname);
                    }
                }
            }
        }
        said
    }

    fn note(&mut self, topic: &str, value: impl std::fmt::Debug) {
        let varying =
            r#"[0-9a-f-]{32,36}|SharedAccessSignature [^"]*|Timestamp\(\d+\)|Ulong\(\d+\)"#;
        let text = format!("{value:?}");
        let text = Regex::new(varying).unwrap().replace_all(&text, "_");
        self.0.entry(topic.into()).or_default().insert(text.into());
    }

    fn note_frame(&mut self, body: &[u8]) {
        let mut reader = Cursor::new(body);
        match serde_amqp::from_reader(&mut reader).unwrap() {
            Performative::Open(open) => {
                note!(
                    self,
                    "open",
                    open,
                    container_id,
                    hostname,
                    max_frame_size,
                    channel_max
                );
                note!(
                    self,
                    "open",
                    open,
                    idle_time_out,
                    outgoing_locales,
                    incoming_locales
                );
                note!(
                    self,
                    "open",
                    open,
                    offered_capabilities,
                    desired_capabilities,
                    properties
                );
            }
            Performative::Begin(begin) => {
                note!(
                    self,
                    "begin",
                    begin,
                    next_outgoing_id,
                    incoming_window,
                    outgoing_window
                );
                note!(
                    self,
                    "begin",
                    begin,
                    handle_max,
                    offered_capabilities,
                    desired_capabilities
                );
                note!(self, "begin", begin, properties);
            }
            Performative::Attach(attach) => self.note_attach(&attach),
            Performative::Transfer(transfer) => {
                note!(
                    self,
                    "transfer",
                    transfer,
                    message_format,
                    settled,
                    rcv_settle_mode,
                    state
                );
                let reader = serde_amqp::read::IoReader::new(reader);
                self.note_request(Body::decode_message_from_reader(reader).unwrap());
            }
            _ => {}
        }
    }

    fn note_attach(&mut self, attach: &Attach) {
        let text = format!("{:?} {:?}", attach.source, attach.target);
        let mut nodes = ["Partitions", "$cbs", "$management"].into_iter();
        let node = nodes.find(|node| text.contains(node)).unwrap();
        let link = match node {
            "Partitions" => "events".into(),
            _ => format!("{node} {:?}", attach.role),
        };
        note!(
            self,
            link,
            attach,
            name,
            snd_settle_mode,
            rcv_settle_mode,
            target,
            unsettled
        );
        note!(
            self,
            link,
            attach,
            initial_delivery_count,
            max_message_size,
            properties
        );
        note!(
            self,
            link,
            attach,
            offered_capabilities,
            desired_capabilities
        );
        let source = attach.source.as_ref().unwrap();
        note!(
            self,
            link,
            source,
            address,
            durable,
            expiry_policy,
            timeout,
            dynamic,
            filter
        );
        note!(
            self,
            link,
            source,
            distribution_mode,
            default_outcome,
            outcomes,
            capabilities
        );
    }

    fn note_request(&mut self, request: Message<Body<Value>>) {
        let asked = request.application_properties.as_ref().unwrap();
        let kind = format!("{:?}", asked.get("type").unwrap());
        let kind = kind
            .rsplit(':')
            .next()
            .unwrap()
            .trim_end_matches(['"', ')']);
        for (key, value) in asked.iter() {
            self.note(&format!("{kind} {key}"), value);
        }
        note!(
            self,
            kind,
            request,
            header,
            message_annotations,
            properties,
            body
        );
    }

    #[track_caller]
    fn assert_differs_only_in(&self, theirs: &Self, listed: Differences) {
        let listed = [UNLIKE_BOTH, listed].concat();
        for topic in ["sastoken operation", "partition partition", "events filter"] {
            assert!(theirs.0.contains_key(topic), "no {topic}");
        }
        let topics = BTreeSet::from_iter(self.0.keys().chain(theirs.0.keys()));
        let mut surprises = String::new();
        for topic in topics {
            let (ours, theirs) = (self.0.get(topic), theirs.0.get(topic));
            let is_listed = listed.iter().any(|(end, _)| topic.ends_with(end));
            if ours != theirs && !is_listed {
                surprises += &format!("{topic}\n  ours:   {ours:?}\n  theirs: {theirs:?}\n");
            }
        }
        for (end, _) in listed {
            let differs =
                |topic: &String| topic.ends_with(end) && self.0.get(topic) != theirs.0.get(topic);
            if !self.0.keys().chain(theirs.0.keys()).any(differs) {
                surprises += &format!("{end} is listed, but the same\n");
            }
        }
        assert!(surprises.is_empty(), "{surprises}");
    }
}

fn what_the_worker_says() -> (Rig, LinkProxy, Said) {
    let mut rig = Rig::new(1);
    let proxy = rig.proxy_hub();
    rig.send(1);
    rig.catch_up();
    let ours = Said::through(&proxy);
    let links = Vec::from_iter(&ours.0["events properties"]);
    let is_named = |text: &str, name| {
        text.contains(&format!(
            r#"Symbol("com.microsoft:receiver-name"): String("eventhub-capture {name}"#
        ))
    };
    assert!(
        matches!(links[..], [check, run] if is_named(check, "check") && is_named(run, "run")),
        "{links:?}"
    );
    (rig, proxy, ours)
}

async fn read_with_rust_client(connection_string: &str, endpoint: String) {
    let client = ConsumerClient::builder()
        .with_consumer_group("capture".into())
        .with_custom_endpoint(endpoint)
        .open_with_connection_string(connection_string, None)
        .await
        .unwrap();
    client.get_eventhub_properties().await.unwrap();
    client.get_partition_properties("0").await.unwrap();
    let options = OpenReceiverOptions {
        start_position: Some(StartPosition {
            location: StartLocation::Offset("-1".into()),
            inclusive: false,
        }),
        ..Default::default()
    };
    let receiver = client.open_receiver_on_partition("0".into(), Some(options));
    let receiver = receiver.await.unwrap();
    let mut events = std::pin::pin!(receiver.stream_events());
    events.try_next().await.unwrap().unwrap();
}

#[test]
fn the_worker_says_what_microsofts_rust_client_says() {
    let (rig, proxy, ours) = what_the_worker_says();
    // That client takes a port only in a custom endpoint.
    let endpoint = proxy.address.to_string();
    let text = rig.manifest.hub.as_ref().unwrap();
    let text = text.replace(&endpoint, &proxy.address.ip().to_string());
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build().unwrap();
    runtime.block_on(read_with_rust_client(&text, format!("amqp://{endpoint}")));

    ours.assert_differs_only_in(&Said::through(&proxy), UNLIKE_RUST);
}

#[test]
fn the_worker_says_what_microsofts_python_client_says() {
    let (rig, proxy, ours) = what_the_worker_says();
    let text = rig.manifest.hub.as_ref().unwrap();
    python::spawn("hub_client.py", &["inspect", text]).succeeds();
    python::spawn("hub_client.py", &["read", text, "--group=capture"]).succeeds();

    ours.assert_differs_only_in(&Said::through(&proxy), UNLIKE_PYTHON);
}
