//! The floor of `make bench`: it copies bytes from one socket to another, and does nothing else.

use std::io::{self, BufReader, IoSlice, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Parser;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

const BUFFER_BYTES: usize = 256 << 10;

#[derive(Parser)]
struct Args {
    source: SocketAddr,
    sink: SocketAddr,
    /// How many buffers of 256 KiB to copy
    buffers: usize,
    /// Speak TLS to both, and trust this PEM file
    certificate: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let source = TcpStream::connect(args.source)?;
    let sink = TcpStream::connect(args.sink)?;
    match &args.certificate {
        Some(trusted) => copy(tls(source, trusted)?, tls(sink, trusted)?, args.buffers),
        None => copy(source, sink, args.buffers),
    }
}

fn copy(mut source: impl Read, mut sink: impl Write, buffers: usize) -> anyhow::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    for _ in 0..buffers {
        source.read_exact(&mut buffer)?;
        sink.write_all(&buffer)?;
    }
    Ok(sink.flush()?)
}

fn tls(socket: TcpStream, trusted: &Path) -> anyhow::Result<impl Read + Write> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(trusted)?)?;
    let config = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let connection = ClientConnection::new(Arc::new(config), socket.peer_addr()?.ip().into())?;
    let socket = ReadAhead(BufReader::with_capacity(BUFFER_BYTES, socket));
    Ok(StreamOwned::new(connection, socket))
}

/// By itself, rustls reads a socket 4 KiB at a time.
struct ReadAhead(BufReader<TcpStream>);

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for ReadAhead {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.0.get_mut().write(buffer)
    }

    fn write_vectored(&mut self, buffers: &[IoSlice]) -> io::Result<usize> {
        self.0.get_mut().write_vectored(buffers)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.get_mut().flush()
    }
}
