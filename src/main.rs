use rustix::process::{Resource, getrlimit, setrlimit};

fn main() -> std::process::ExitCode {
    // With huge pages, part-used buffers count in full, which takes a worker past its memory limit.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    // Every upload in flight takes a descriptor, and a usual soft limit is 1,024.
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, limit);
    eventhub_capture::main()
}
