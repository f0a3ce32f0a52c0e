mod flow;
mod lifetime;
mod peer;
mod stream;

const MIB: usize = 1 << 20;
