-- PostgreSQL's image runs this once, on an empty volume.
\getenv stoker_password DATABASE_PASSWORD
\getenv temporal_password TEMPORAL_DATABASE_PASSWORD

CREATE USER stoker PASSWORD :'stoker_password';
CREATE DATABASE stoker OWNER stoker;
CREATE USER temporal PASSWORD :'temporal_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;
