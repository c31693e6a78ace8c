// The statements that lance-spark and Delta add to Spark's SQL. The lexer is given upper case.
grammar LanceSql;

statement: (action | call) ';'* EOF;

action
    : OPTIMIZE table (WHERE condition)? ((ZORDER | SORT | ORDER) BY ('(' columns ')' | columns))? settings? # optimize
    | VACUUM table (LITE | FULL)? (RETAIN number HOURS)? (DRY RUN)? settings? # vacuum
    | (DESC | DESCRIBE) HISTORY table (LIMIT number)? # describeHistory
    | (DESC | DESCRIBE) DETAIL table # describeDetail
    | RESTORE TABLE? table TO? (VERSION | TIMESTAMP) AS OF value # restore
    | SHOW (INDEX | INDEXES | refKinds) (FROM | IN) table # show
    | SHOW PARTITIONS table (PARTITION '(' pair (',' pair)* ')')? # showPartitions
    | ALTER TABLE table CREATE INDEX identifier USING identifier '(' columns ')' settings? # createIndex
    | ALTER TABLE table REFRESH INDEX identifier settings? # refreshIndex
    | ALTER TABLE table DROP INDEX identifier # dropIndex
    | ALTER TABLE table (ADD | UPDATE) COLUMNS columns FROM name settings? # writeColumns
    | ALTER TABLE table CREATE kind=(BRANCH | TAG) (IF NOT EXISTS)? own=identifier
        (AS OF (VERSION number | BRANCH branch=identifier (VERSION number)? | TAG tag=identifier))? # createRef
    | ALTER TABLE table DROP kind=(BRANCH | TAG) (IF EXISTS)? identifier # dropRef
    ;

call: CALL name '(' (argument (',' argument)*)? ')';

// What tells that a statement with a mistake was meant for this grammar.
beginning
    : (OPTIMIZE | VACUUM | RESTORE TABLE? | (DESC | DESCRIBE) (HISTORY | DETAIL)) table
    | ALTER TABLE table (CREATE | REFRESH | UPDATE | DROP (INDEX | BRANCH | TAG) | SET UNENFORCED)
    ;

refKinds: BRANCH | BRANCHES | TAG | TAGS;
table: name | STRING;
columns: name (',' name)*;
settings: WITH '(' (pair (',' pair)*)? ')';
pair: name '=' value;
argument: identifier '=>' value | value;

// Spark's parser reads these two. The grammar only finds where they end.
value: (nested | ~(',' | '(' | ')' | ';'))+;
condition: (nested | ~(ZORDER | SORT | ORDER | WITH | '(' | ')' | ';'))+;
nested: '(' (nested | ~('(' | ')'))* ')';

name: identifier ('.' identifier)*;
number: DIGITS ('.' DIGITS)?;

identifier
    : WORD | BACKQUOTED
    | ADD | ALTER | AS | BRANCH | BRANCHES | BY | CALL | COLUMNS | CREATE | DESC | DESCRIBE | DETAIL
    | DROP | DRY | EXISTS | FROM | FULL | HISTORY | HOURS | IF | IN | INDEX | INDEXES | LIMIT | LITE | NOT | OF
    | OPTIMIZE | ORDER | PARTITION | PARTITIONS | REFRESH | RESTORE | RETAIN | RUN | SET | SHOW
    | SORT | TABLE | TAG | TAGS | TIMESTAMP | TO | UNENFORCED | UPDATE | USING | VACUUM | VERSION
    | WHERE | WITH | ZORDER
    ;

ADD: 'ADD'; ALTER: 'ALTER'; AS: 'AS'; BRANCH: 'BRANCH'; BRANCHES: 'BRANCHES'; BY: 'BY'; CALL: 'CALL';
COLUMNS: 'COLUMNS'; CREATE: 'CREATE'; DESC: 'DESC'; DESCRIBE: 'DESCRIBE'; DETAIL: 'DETAIL'; DROP: 'DROP';
DRY: 'DRY'; EXISTS: 'EXISTS'; FROM: 'FROM'; FULL: 'FULL'; HISTORY: 'HISTORY'; HOURS: 'HOURS'; IF: 'IF'; IN: 'IN';
INDEX: 'INDEX'; INDEXES: 'INDEXES'; LIMIT: 'LIMIT'; LITE: 'LITE'; NOT: 'NOT'; OF: 'OF'; OPTIMIZE: 'OPTIMIZE';
ORDER: 'ORDER'; PARTITION: 'PARTITION'; PARTITIONS: 'PARTITIONS'; REFRESH: 'REFRESH'; RESTORE: 'RESTORE';
RETAIN: 'RETAIN'; RUN: 'RUN'; SET: 'SET'; SHOW: 'SHOW'; SORT: 'SORT'; TABLE: 'TABLE'; TAG: 'TAG';
TAGS: 'TAGS'; TIMESTAMP: 'TIMESTAMP'; TO: 'TO'; UNENFORCED: 'UNENFORCED'; UPDATE: 'UPDATE'; USING: 'USING';
VACUUM: 'VACUUM'; VERSION: 'VERSION'; WHERE: 'WHERE'; WITH: 'WITH'; ZORDER: 'ZORDER';

DIGITS: [0-9]+;
WORD: [A-Z0-9_\u0080-\u{10FFFF}]+;
BACKQUOTED: '`' (~'`' | '``')* '`';
STRING: '\'' (~['\\] | '\\' .)* '\'' | '"' (~["\\] | '\\' .)* '"' | 'R\'' ~'\''* '\'' | 'R"' ~'"'* '"';
COMMENT: ('--' ~[\r\n]* | BRACKETED) -> skip;
fragment BRACKETED: '/*' (BRACKETED | .)*? '*/';
BLANK: [ \t\r\n\f]+ -> skip;
OTHER: .;
