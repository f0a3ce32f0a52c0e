//! Lets the table's thread wait for storage.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake};
use std::thread::{self, Thread};

use delta_kernel::KernelResult;
use delta_kernel_default_engine::executor::TaskExecutor;
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::runtime::{EnterGuard, Handle};

/// With no runtime, as in the simulation, everything happens in turn on the caller's thread.
///
/// The kernel waits inside a wait when it writes a checkpoint. Its own executor hangs there, and
/// those of `tokio` and `futures` panic.
#[derive(Clone, Debug)]
pub(crate) struct Blocking(pub Option<Handle>);

struct Wakeup {
    thread: Thread,
    /// An inner wait may use up the thread's own token.
    has_come: AtomicBool,
}

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        self.has_come.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

impl Blocking {
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        let _runtime = self.enter();
        let wakeup = Arc::new(Wakeup {
            thread: thread::current(),
            has_come: AtomicBool::new(false),
        });
        let (waker, mut work) = (wakeup.clone().into(), pin!(work));
        loop {
            if let Poll::Ready(output) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                return output;
            }
            while !wakeup.has_come.swap(false, Ordering::Acquire) {
                thread::park();
            }
        }
    }

    /// It goes on while the caller computes, until the result is dropped.
    pub(super) fn start<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> BoxFuture<'static, T> {
        let Some(runtime) = &self.0 else {
            return work.boxed();
        };
        let (work, result) = work.remote_handle();
        runtime.spawn(work);
        result.boxed()
    }
}

impl TaskExecutor for Blocking {
    type Guard<'a> = Option<EnterGuard<'a>>;

    fn block_on<T: Future>(&self, task: T) -> T::Output {
        self.wait(task)
    }

    fn spawn<F: Future<Output = ()> + Send + 'static>(&self, task: F) {
        match &self.0 {
            Some(runtime) => drop(runtime.spawn(task)),
            None => self.wait(task),
        }
    }

    fn spawn_blocking<T, R>(&self, task: T) -> BoxFuture<'_, KernelResult<R>>
    where
        T: FnOnce() -> R + Send + 'static,
        R: Send + 'static,
    {
        async move { Ok(task()) }.boxed()
    }

    fn enter(&self) -> Self::Guard<'_> {
        self.0.as_ref().map(Handle::enter)
    }
}
