//! The bytes under an AMQP connection: TCP, then TLS and a WebSocket where they are wanted.

use std::error::Error;
use std::io;
use std::sync::Arc;

use futures::{SinkExt, StreamExt, TryStreamExt, future};
use reqwest::{StatusCode, header};
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{ClientConfig, pki_types::ServerName};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{Message, handshake, protocol::Role};
use tokio_util::io::{CopyToBytes, SinkWriter, StreamReader};

use super::login::{Login, Transport};
use crate::amqp::Ending;
use crate::azure::http::http_client_builder;
use crate::azure::root_cause;

/// TLS alone would make a system call for every few KiB.
const READ_BYTES: usize = 64 << 10;

pub(super) type Reading = Box<dyn AsyncRead + Send + Unpin>;
pub(super) type Writing = Box<dyn AsyncWrite + Send + Unpin>;
pub(super) type Socket = (Reading, Writing);

type Failure = Box<dyn Error + Send + Sync>;

pub(super) async fn open(login: &Login) -> Result<Socket, Ending> {
    let socket = match login.transport {
        Transport::Plain | Transport::Tls => direct(login).await,
        Transport::WebSocket => web_socket(login).await,
    };
    socket.map_err(|error| Ending::Broken(root_cause(&*error)))
}

async fn direct(login: &Login) -> Result<Socket, Failure> {
    let tcp = TcpStream::connect(login.address()).await?;
    tcp.set_nodelay(true)?;
    if login.transport == Transport::Plain {
        let (reading, writing) = tcp.into_split();
        return Ok((Box::new(reading), Box::new(writing)));
    }
    let name = ServerName::try_from(login.host.trim_matches(['[', ']']).to_owned())?;
    let tcp = BufReader::with_capacity(READ_BYTES, tcp);
    let (reading, writing) = tokio::io::split(connector().await?.connect(name, tcp).await?);
    Ok((Box::new(reading), Box::new(writing)))
}

/// One for all connections, since it reads and holds every trusted certificate.
async fn connector() -> Result<&'static TlsConnector, tokio_rustls::rustls::Error> {
    static CONNECTOR: OnceCell<TlsConnector> = OnceCell::const_new();
    let load = async || Ok(Arc::new(ClientConfig::with_platform_verifier()?).into());
    CONNECTOR.get_or_try_init(load).await
}

/// Through the HTTP client, so that it takes the same proxy as calls to storage do.
async fn web_socket(login: &Login) -> Result<Socket, Failure> {
    let key = handshake::client::generate_key();
    let response = (http_client_builder().http1_only().build()?)
        .get(format!(
            "https://{}/$servicebus/websocket/",
            login.address()
        ))
        .header(header::CONNECTION, "Upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, &key)
        .header(header::SEC_WEBSOCKET_PROTOCOL, "amqp")
        .send()
        .await?;
    let (status, accept) = (
        response.status(),
        handshake::derive_accept_key(key.as_bytes()),
    );
    let accepted = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
    if status != StatusCode::SWITCHING_PROTOCOLS || accepted.is_none_or(|key| *key != accept) {
        return Err(format!("it answered {status}, and opened no WebSocket").into());
    }
    let upgraded = response.upgrade().await?;
    let web_socket = WebSocketStream::from_raw_socket(upgraded, Role::Client, None).await;
    let (sink, stream) = web_socket.sink_map_err(io::Error::other).split();
    let binary = stream
        .map_err(io::Error::other)
        .try_filter_map(|message| future::ok(message.is_binary().then(|| message.into_data())));
    let sink = sink.with(|bytes| future::ok::<_, io::Error>(Message::Binary(bytes)));
    Ok((
        Box::new(StreamReader::new(binary)),
        Box::new(SinkWriter::new(CopyToBytes::new(sink))),
    ))
}
