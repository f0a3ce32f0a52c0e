//! An HTTP proxy that tunnels to the test's own servers, and to nothing else.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

pub type Tunnels = Arc<Mutex<BTreeSet<SocketAddr>>>;

/// As it stands in a URL, and as the proxy wants it.
const LOGIN: (&str, &str) = ("user:proxy%40pass", "user:proxy@pass");

/// Gives its URL, with its password.
pub async fn start(servers: Vec<SocketAddr>) -> (String, Tunnels) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, tunnels) = (listener.local_addr().unwrap(), Tunnels::default());
    let seen = tunnels.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(tunnel(client, servers.clone(), seen.clone()));
        }
    });
    (format!("http://{}@{address}", LOGIN.0), tunnels)
}

async fn tunnel(client: TcpStream, servers: Vec<SocketAddr>, seen: Tunnels) -> std::io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while client.read_line(&mut head).await? > "\r\n".len() {}
    if !head.contains(&format!("Basic {}\r\n", BASE64_STANDARD.encode(LOGIN.1))) {
        let refusal = b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n";
        return client.write_all(refusal).await;
    }
    if let Some(server) = servers
        .into_iter()
        .find(|it| head.starts_with(&format!("CONNECT {it} ")))
    {
        seen.lock().unwrap().insert(server);
        let mut server = TcpStream::connect(server).await?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    }
    Ok(())
}
