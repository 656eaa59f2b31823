-- No table changes. An installed manifest may have its schemas apart, which format 1 does not allow.
SELECT;
