// Compiles each shader of list.txt with FXC, with the flags that wgpu passes. A Windows program, run under Wine.
// It loads FXC from fxc.dll, since Wine would put its own compiler in the place of a d3dcompiler_47.dll.

#include <windows.h>

#include <d3dcompiler.h>
#include <stdio.h>

static void require(BOOL is_so, const char *what) {
    if (!is_so) {
        printf("could not %s\n", what);
        exit(2);
    }
}

static BOOL accepts(pD3DCompile compile, const char *path, const char *entry, const char *profile) {
    static char text[1 << 22];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "open a shader");
    size_t bytes = fread(text, 1, sizeof text, file);
    require(feof(file), "read a whole shader");
    fclose(file);

    ID3DBlob *code = NULL;
    ID3DBlob *errors = NULL;
    if (SUCCEEDED(compile(text, bytes, path, NULL, NULL, entry, profile, D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &errors))) {
        return TRUE;
    }
    printf("FXC refuses %s:\n%s\n", path, errors ? (char *)errors->lpVtbl->GetBufferPointer(errors) : "");
    return FALSE;
}

int main(void) {
    HMODULE library = LoadLibraryA("fxc.dll");
    require(library != NULL, "load FXC");
    pD3DCompile compile = (pD3DCompile)(void *)GetProcAddress(library, "D3DCompile");
    require(compile != NULL, "start FXC");

    FILE *list = fopen("list.txt", "r");
    require(list != NULL, "open list.txt");
    int tried = 0;
    int accepted = 0;
    char path[256], entry[256], profile[256];
    while (fscanf(list, "%255s %255s %255s", path, entry, profile) == 3) {
        tried += 1;
        accepted += accepts(compile, path, entry, profile);
    }
    printf("FXC accepts %d of %d shaders\n", accepted, tried);
    return tried > 0 && accepted == tried ? 0 : 1;
}
