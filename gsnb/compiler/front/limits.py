"""How large a shader may be. Each limit is above real shaders, and keeps a compile from running away."""

SOURCE_CHARACTERS = 1_000_000  # of one file or string
TOKENS = 200_000  # of one stage, with its includes
TOKEN_LENGTH = 1024
MACRO_WORK = 1_000_000  # tokens handled while macros are expanded
MACRO_DEPTH = 64
STAGE_MACROS = 32  # macros of one text that are defined in turn, to find stages behind an #ifdef
INCLUDE_DEPTH = 32
INCLUDES = 1000
INCLUDE_FOLDERS = 2000  # those inside one of `include_dirs` that are searched for a file
INCLUDED_CHARACTERS = 4_000_000
EXPRESSION_NESTING = 80  # of brackets, calls and prefix operators; a chain such as a + b + c has any length
STATEMENT_NESTING = 40  # an `else if` chain has any length
CALL_DEPTH = 40
OVERLOADS = 200
TYPE_NESTING = 12
STRUCT_FIELDS = 1024  # with those of the structs inside it
ARRAY_LENGTH = 1 << 26
VARIABLE_SCALARS = 16_384  # in one local, global, parameter, input or output
UNIFORM_SCALARS = 1 << 18  # in one uniform or constant
TOTAL_SCALARS = 1 << 21  # in all variables of one stage, buffers apart
INVOCATIONS = 128
STREAMS = 4
LOCATIONS = 4096
CLIP_DISTANCES = 8

# These count one stage after its calls are inlined. lavapipe's compile time grows with the square of each.
BRANCH_NESTING = 70  # lavapipe silently ignores conditions past 80, and a kernel needs some levels for itself
OPERATIONS = 40_000
EMITS = 1024  # places in the code, not vertices
LOOPS = 200
ARRAY_SCALARS = 2048  # in arrays that are indexed by a variable
