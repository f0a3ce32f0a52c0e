//! The floor of `make bench`: Microsoft's client reads each partition and discards the events, with
//! mimalloc, the worker's runtime and one connection per partition.

use anyhow::Context;
use azure_messaging_eventhubs::{
    ConsumerClient, OpenReceiverOptions, StartLocation, StartPosition,
};
use clap::Parser;
use futures::{TryStreamExt, future::try_join_all};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Parser)]
struct Args {
    /// A sandbox's connection string
    hub: String,
    partitions: u32,
    /// Stop after this many of each partition
    events: i64,
    prefetch: u32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let readers = (0..args.partitions).map(|partition| tokio::spawn(read(args.clone(), partition)));
    try_join_all(readers).await?.into_iter().collect()
}

async fn read(args: Args, partition: u32) -> anyhow::Result<()> {
    let mut fields = args.hub.split(';');
    let address = fields.find_map(|field| field.strip_prefix("Endpoint=sb://"));
    let client = ConsumerClient::builder()
        .with_consumer_group("capture".into())
        .with_custom_endpoint(format!("amqp://{}", address.context("no Endpoint")?))
        .open_with_connection_string(&args.hub, None)
        .await?;
    let options = OpenReceiverOptions {
        prefetch: Some(args.prefetch),
        start_position: Some(StartPosition {
            location: StartLocation::Earliest,
            inclusive: false,
        }),
        ..Default::default()
    };
    let receiver = client
        .open_receiver_on_partition(partition.to_string(), Some(options))
        .await?;
    let mut events = std::pin::pin!(receiver.stream_events());
    for _ in 1..args.events {
        events.try_next().await?.context("the stream ended")?;
    }
    let last = events.try_next().await?.context("the stream ended")?;
    anyhow::ensure!(
        last.sequence_number() == Some(args.events - 1),
        "partition {partition} skipped or repeated events"
    );
    Ok(())
}
