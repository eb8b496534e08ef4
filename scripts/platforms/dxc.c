// Compiles each shader of list.txt with DXC, with the arguments that wgpu passes. A Windows program, run under Wine.
// Usage: dxc.exe PATH_OF_DXCOMPILER_DLL

#include <stdio.h>
#include <windows.h>

// MinGW lacks dxcapi.h, so these declare the few COM methods that are called. Each table starts with IUnknown's three.
typedef struct {
    const void *text;
    SIZE_T bytes;
    UINT code_page;
} Buffer;

typedef struct Blob {
    struct {
        void *unknown[3];
        char *(*GetBufferPointer)(struct Blob *);
        SIZE_T (*GetBufferSize)(struct Blob *);
    } *methods;
} Blob;

typedef struct Result {
    struct {
        void *unknown[3];
        HRESULT (*GetStatus)(struct Result *, HRESULT *status);
        HRESULT (*GetResult)(struct Result *, Blob **code);
        HRESULT (*GetErrorBuffer)(struct Result *, Blob **errors);
    } *methods;
} Result;

typedef struct Compiler {
    struct {
        void *unknown[3];
        HRESULT (*Compile)(struct Compiler *, const Buffer *, const wchar_t **arguments, UINT32 argument_count,
                           void *include_handler, const GUID *interface_id, Result **);
    } *methods;
} Compiler;

typedef HRESULT (*CreateInstance)(const GUID *class_id, const GUID *interface_id, Compiler **);

static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_INTERFACE = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT_INTERFACE = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static void require(BOOL is_so, const char *what) {
    if (!is_so) {
        printf("could not %s\n", what);
        exit(2);
    }
}

static BOOL accepts(Compiler *compiler, const wchar_t *path, const wchar_t *entry, const wchar_t *profile) {
    static char text[1 << 22];
    FILE *file = _wfopen(path, L"rb");
    require(file != NULL, "open a shader");
    Buffer source = {text, fread(text, 1, sizeof text, file), CP_UTF8};
    require(feof(file), "read a whole shader");
    fclose(file);

    const wchar_t *arguments[] = {path, L"-E", entry, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    Result *result;
    HRESULT status = compiler->methods->Compile(compiler, &source, arguments, ARRAYSIZE(arguments), NULL,
                                                &RESULT_INTERFACE, &result);
    require(SUCCEEDED(status), "call the compiler");
    require(SUCCEEDED(result->methods->GetStatus(result, &status)), "read the compiler's status");
    if (SUCCEEDED(status)) {
        return TRUE;
    }
    Blob *errors;
    require(SUCCEEDED(result->methods->GetErrorBuffer(result, &errors)), "read the compiler's errors");
    printf("DXC refuses %ls:\n%.*s\n", path, (int)errors->methods->GetBufferSize(errors),
           errors->methods->GetBufferPointer(errors));
    return FALSE;
}

int main(int argument_count, char **arguments) {
    HMODULE library = argument_count == 2 ? LoadLibraryA(arguments[1]) : NULL;
    require(library != NULL, "load dxcompiler.dll");
    CreateInstance create_instance = (CreateInstance)(void *)GetProcAddress(library, "DxcCreateInstance");
    Compiler *compiler;
    require(create_instance && SUCCEEDED(create_instance(&COMPILER_CLASS, &COMPILER_INTERFACE, &compiler)), "start DXC");

    FILE *list = fopen("list.txt", "r");
    require(list != NULL, "open list.txt");
    int tried = 0;
    int accepted = 0;
    wchar_t path[256], entry[256], profile[256];
    while (fscanf(list, "%255ls %255ls %255ls", path, entry, profile) == 3) {
        tried += 1;
        accepted += accepts(compiler, path, entry, profile);
    }
    printf("DXC accepts %d of %d shaders\n", accepted, tried);
    return tried > 0 && accepted == tried ? 0 : 1;
}
