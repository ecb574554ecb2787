-- A history of version 1, after three nights.
PRAGMA application_id = 1668641380;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE nights (number INTEGER PRIMARY KEY, started TEXT NOT NULL, commit_id TEXT,
  dirty INTEGER NOT NULL, gpu_kind TEXT NOT NULL, gpu_arch TEXT, toolkit TEXT);
INSERT INTO nights VALUES(1,'2026-12-25T11:04:14Z','762301902c1bbe3484e51bb95f33f4a662767cfe',0,'model','sm_90','13.0.88');
INSERT INTO nights VALUES(2,'2026-12-25T11:04:47Z','aeb355529c03d71339749022112df7772f835eaf',0,'model','sm_90','13.0.88');
INSERT INTO nights VALUES(3,'2026-12-25T11:04:55Z','985929c9a2b9aeb4aea04f7bc37b38941531641b',0,'model','sm_90','13.0.88');
CREATE TABLE bugs (id TEXT PRIMARY KEY, error TEXT NOT NULL, call TEXT, kernel TEXT, reason TEXT,
  function TEXT, file TEXT, statement TEXT, line INTEGER NOT NULL, title TEXT NOT NULL, cause TEXT,
  repeats INTEGER NOT NULL, blame TEXT NOT NULL, blame_note TEXT);
INSERT INTO bugs VALUES('invalid-value-da2aaf1c','invalid-value','cudaLaunchKernel','scan','empty grid','main','app.cu','if(words[1][0]==''s'')scan<<<size-1,32>>>();',8,'invalid-value, in scan (app.cu:8)','scan is launched with a grid of 0x1x1 and a block of 32x1x1: an empty grid, where every dimension must be at least 1. Skip the launch if there is no work.',1,'commit',NULL);
INSERT INTO bugs VALUES('invalid-value-8e12833a','invalid-value','cudaLaunchKernel','fill','threads per block','main','app.cu','if(words[1][0]==''f'')fill<<<1,256*size>>>();',7,'invalid-value, in fill (app.cu:7)','fill is launched with a grid of 1x1x1 and a block of 2048x1x1: 2048 is over the limit of 1024 for threads per block.',1,'commit',NULL);
CREATE TABLE suspects (bug TEXT NOT NULL REFERENCES bugs, commit_id TEXT NOT NULL, subject TEXT NOT NULL,
  author TEXT NOT NULL, date TEXT NOT NULL);
INSERT INTO suspects VALUES('invalid-value-da2aaf1c','762301902c1bbe3484e51bb95f33f4a662767cfe','Leave out the last block','test','2026-12-25');
INSERT INTO suspects VALUES('invalid-value-8e12833a','353c78b08fd6ee7d8c3a9226401235076ad06f48','Use wider blocks','test','2026-12-25');
CREATE TABLE curves (bug TEXT NOT NULL REFERENCES bugs, milliseconds INTEGER NOT NULL,
  tokens INTEGER NOT NULL);
INSERT INTO curves VALUES('invalid-value-da2aaf1c',3202,22);
INSERT INTO curves VALUES('invalid-value-8e12833a',2366,22);
CREATE TABLE records (bug TEXT NOT NULL REFERENCES bugs, night INTEGER NOT NULL REFERENCES nights,
  status TEXT NOT NULL, program_tokens INTEGER NOT NULL, reproducer_tokens INTEGER NOT NULL,
  PRIMARY KEY (bug, night));
INSERT INTO records VALUES('invalid-value-8e12833a',1,'new',85,45);
INSERT INTO records VALUES('invalid-value-da2aaf1c',1,'new',85,45);
INSERT INTO records VALUES('invalid-value-8e12833a',2,'still-failing',85,45);
INSERT INTO records VALUES('invalid-value-da2aaf1c',2,'still-failing',85,45);
INSERT INTO records VALUES('invalid-value-da2aaf1c',3,'still-failing',85,45);
INSERT INTO records VALUES('invalid-value-8e12833a',3,'fixed',0,0);
CREATE TABLE results (night INTEGER NOT NULL REFERENCES nights, test TEXT NOT NULL, result TEXT NOT NULL,
  bug TEXT REFERENCES bugs);
INSERT INTO results VALUES(1,'./app fill 1','passed',NULL);
INSERT INTO results VALUES(1,'./app fill 8','failed','invalid-value-8e12833a');
INSERT INTO results VALUES(1,'./app fill 9','failed','invalid-value-8e12833a');
INSERT INTO results VALUES(1,'./app scan 1','failed','invalid-value-da2aaf1c');
INSERT INTO results VALUES(1,'./app scan 2','passed',NULL);
INSERT INTO results VALUES(1,'<b>idle</b> | ]]>','passed',NULL);
INSERT INTO results VALUES(2,'./app fill 1','passed',NULL);
INSERT INTO results VALUES(2,'./app fill 8','failed','invalid-value-8e12833a');
INSERT INTO results VALUES(2,'./app fill 9','failed','invalid-value-8e12833a');
INSERT INTO results VALUES(2,'./app scan 1','failed','invalid-value-da2aaf1c');
INSERT INTO results VALUES(2,'./app scan 2','passed',NULL);
INSERT INTO results VALUES(2,'<b>idle</b> | ]]>','passed',NULL);
INSERT INTO results VALUES(3,'./app fill 1','passed',NULL);
INSERT INTO results VALUES(3,'./app fill 8','passed',NULL);
INSERT INTO results VALUES(3,'./app fill 9','passed',NULL);
INSERT INTO results VALUES(3,'./app scan 1','failed','invalid-value-da2aaf1c');
INSERT INTO results VALUES(3,'./app scan 2','passed',NULL);
INSERT INTO results VALUES(3,'<b>idle</b> | ]]>','passed',NULL);
CREATE INDEX results_by_bug ON results (bug, night);
CREATE INDEX results_by_test ON results (test, night);
COMMIT;
