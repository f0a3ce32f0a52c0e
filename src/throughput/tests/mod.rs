mod auto_deflate;
mod workers;
