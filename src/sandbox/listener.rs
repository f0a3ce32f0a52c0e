//! Accepts sockets, and unwraps TLS and WebSockets.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use futures::{SinkExt, StreamExt, TryStreamExt, future::ready};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::{ServerConfig, crypto::aws_lc_rs};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{
    Callback, ErrorResponse, Request, Response,
};
use tokio_tungstenite::tungstenite::http::{
    HeaderValue, StatusCode, header::SEC_WEBSOCKET_PROTOCOL,
};
use tokio_util::io::{CopyToBytes, SinkWriter, StreamReader};

use super::amqp;
use super::namespace::Shared;

#[derive(Clone)]
pub(super) enum Transport {
    Plain,
    Tls(TlsAcceptor),
    WebSocket(TlsAcceptor),
}

pub(super) fn tls_acceptor(certificate: &Path, key: &Path) -> anyhow::Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect)
        .map_err(|error| {
            anyhow!(
                "cannot read {}: {error}. Give --tls-cert a PEM certificate",
                certificate.display()
            )
        })?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| {
        anyhow!(
            "cannot read {}: {error}. Give --tls-key a PEM private key",
            key.display()
        )
    })?;
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .context("--tls-cert and --tls-key must be a certificate and its own key")?;
    Ok(Arc::new(config).into())
}

pub(super) async fn accept(listener: TcpListener, transport: Transport, shared: Arc<Shared>) {
    loop {
        let socket = match listener.accept().await {
            Ok((socket, _)) => socket,
            Err(error) => {
                tracing::warn!(%error, "the sandbox cannot accept a connection");
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
        };
        let (transport, owner) = (transport.clone(), shared.clone());
        shared.spawn(async move {
            let connected = owner.lock().connected.clone();
            if let Some(Err(error)) = connected
                .run_until_cancelled(serve(socket, transport, &owner))
                .await
            {
                tracing::debug!(%error, "a connection to the sandbox failed");
            }
        });
    }
}

async fn serve(socket: TcpStream, transport: Transport, shared: &Shared) -> io::Result<()> {
    socket.set_nodelay(true)?;
    match transport {
        Transport::Plain => amqp::serve(socket, shared).await,
        Transport::Tls(tls) => amqp::serve(tls.accept(socket).await?, shared).await,
        Transport::WebSocket(tls) => {
            amqp::serve(web_socket(tls.accept(socket).await?).await?, shared).await
        }
    }
}

async fn web_socket(
    stream: impl AsyncRead + AsyncWrite + Unpin,
) -> io::Result<impl AsyncRead + AsyncWrite + Unpin> {
    let socket = tokio_tungstenite::accept_hdr_async(stream, Upgrade)
        .await
        .map_err(io::Error::other)?;
    let (outgoing, incoming) = socket.split();
    let incoming = incoming
        .try_filter_map(|message| ready(Ok(message.is_binary().then(|| message.into_data()))))
        .map_err(io::Error::other);
    let outgoing = outgoing
        .sink_map_err(io::Error::other)
        .with(|bytes: Bytes| ready(io::Result::Ok(Message::Binary(bytes))));
    Ok(tokio::io::join(
        StreamReader::new(incoming),
        SinkWriter::new(CopyToBytes::new(outgoing)),
    ))
}

struct Upgrade;

impl Callback for Upgrade {
    fn on_request(
        self,
        request: &Request,
        mut response: Response,
    ) -> Result<Response, ErrorResponse> {
        let offered = request
            .headers()
            .get(SEC_WEBSOCKET_PROTOCOL)
            .and_then(|value| value.to_str().ok());
        let offers = |name: &&str| {
            offered
                .unwrap_or("")
                .split(',')
                .any(|offer| offer.trim() == *name)
        };
        // Microsoft's clients use either name.
        match ["amqp", "AMQPWSB10"].into_iter().find(offers) {
            Some(name)
                if request.uri().path().trim_end_matches('/') == "/$servicebus/websocket" =>
            {
                response
                    .headers_mut()
                    .insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(name));
                Ok(response)
            }
            _ => {
                let mut refusal = ErrorResponse::new(Some(
                    "Ask for /$servicebus/websocket/ with the subprotocol amqp.".into(),
                ));
                *refusal.status_mut() = StatusCode::BAD_REQUEST;
                Err(refusal)
            }
        }
    }
}
