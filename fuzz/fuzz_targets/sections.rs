#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| eventhub_capture_fuzz::sections(bytes));
