mod objects;
mod released;
