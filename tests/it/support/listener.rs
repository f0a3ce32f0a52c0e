//! A TCP server on a free port, with a thread for each connection.

use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Listener {
    pub address: SocketAddr,
    closed: Arc<AtomicBool>,
}

impl Listener {
    /// An error from `serve` only ends that connection.
    pub fn start(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self::start_on("127.0.0.1", serve)
    }

    pub fn start_on(
        host: &str,
        serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let socket = TcpListener::bind((host, 0)).unwrap();
        let listener = Self {
            address: socket.local_addr().unwrap(),
            closed: Arc::default(),
        };
        let (closed, serve) = (listener.closed.clone(), Arc::new(serve));
        std::thread::spawn(move || {
            let clients = socket.incoming().flatten();
            for client in clients.take_while(|_| !closed.load(Ordering::SeqCst)) {
                let serve = serve.clone();
                std::thread::spawn(move || serve(client));
            }
        });
        listener
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::SeqCst);
        // Wakes the thread that is waiting for a connection.
        let _ = TcpStream::connect(self.address);
    }
}
