pub mod model;
pub mod scan;
pub mod sources;
