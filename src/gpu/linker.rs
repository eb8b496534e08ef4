//! Joins a shader with what it imports, and traces a fault in the result back to its file and line.
//!
//! Imports are written as in WESL: `import package::lib::brdf::Brdf;` takes `Brdf` from the file `lib/brdf`.

use std::borrow::Cow;
use wesl::syntax::{GlobalDeclaration, ModulePath, PathOrigin};
use wesl::{ResolveError, SourceMap};
use wgpu::naga;

/// Gives the text of a file, such as `lib/brdf`, or None if there is no such file.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<Cow<'a, str>>;

/// Something wrong in a shader file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("shaders/{file}.wgsl, line {line}: {problem}")]
pub struct ShaderFault {
    file: String,
    line: usize,
    problem: String,
}

/// Plain WGSL with all that one file's entry points need.
pub struct LinkedShader {
    wgsl: String,
    root: String,
    declarations: Vec<Declaration>,
}

/// Where one function, type or variable came from.
struct Declaration {
    file: String,
    start_in_file: usize,
    start_in_wgsl: usize,
}

struct Resolver<'a>(ReadFile<'a>);

impl wesl::Resolver for Resolver<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        self.0(&file_of(path)).ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "no such shader".into()))
    }
}

fn file_of(path: &ModulePath) -> String {
    path.components.join("/")
}

/// Whether the linker looks for names that are undefined, repeated or circular. That takes longer than the linking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameChecks {
    On,
    Off,
}

impl LinkedShader {
    pub fn link(root: &str, read: ReadFile, checks: NameChecks) -> Result<Self, ShaderFault> {
        let root_path = ModulePath::new(PathOrigin::Absolute, root.split('/').map(String::from).collect());
        let options = wesl::CompileOptions { validate: checks == NameChecks::On, ..Default::default() };
        let compiled = wesl::compile_sourcemap(&root_path, &Resolver(read), &wesl::EscapeMangler, &options)
            .map_err(|error| link_fault(error, root, read))?;

        let mut wgsl: String = compiled.syntax.global_directives.iter().map(|one| format!("{one}\n")).collect();
        let mut declarations = Vec::new();
        // WESL's order changes from run to run, and a driver's cache would take each order for a new shader.
        let mut by_name: Vec<_> = compiled.syntax.global_declarations.iter().collect();
        by_name.sort_by_cached_key(|declaration| name_of(declaration));
        for declaration in by_name {
            let imported_from = name_of(declaration).and_then(|name| compiled.sourcemap.get_decl(&name));
            declarations.push(Declaration {
                file: imported_from.map_or_else(|| root.into(), |(path, _)| file_of(path)),
                start_in_file: declaration.span().start,
                start_in_wgsl: wgsl.len(),
            });
            wgsl += &format!("{declaration}\n");
        }
        Ok(Self { wgsl, root: root.into(), declarations })
    }

    pub fn into_wgsl(self) -> String {
        self.wgsl
    }

    /// Checks the shader as a device would, without one.
    pub fn validate(&self, read: ReadFile) -> Result<(naga::Module, naga::valid::ModuleInfo), ShaderFault> {
        let module = naga::front::wgsl::parse_str(&self.wgsl).map_err(|error| {
            let span = error.labels().map(|(span, _)| span).find(naga::Span::is_defined);
            self.fault_at(span, error.message().into(), read)
        })?;
        // A shader can use ray queries only after it has enabled them by name.
        let capabilities = naga::valid::Capabilities::default() | naga::valid::Capabilities::RAY_QUERY;
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities);
        let info = validator.validate(&module).map_err(|error| {
            let span = error.spans().last().map(|(span, _)| *span);
            self.fault_at(span, with_causes(error.as_inner()), read)
        })?;
        Ok((module, info))
    }

    /// Linking rewrites names and spacing, but keeps the statements. So a fault in a declaration's nth statement lies
    /// in the nth statement of that declaration in its file.
    fn fault_at(&self, span: Option<naga::Span>, problem: String, read: ReadFile) -> ShaderFault {
        let offset = span.and_then(|span| span.to_range()).map_or(0, |range| range.start);
        let Some(declaration) = self.declarations.iter().rfind(|declaration| declaration.start_in_wgsl <= offset)
        else {
            return ShaderFault { file: self.root.clone(), line: 1, problem };
        };
        let statements_before = statement_ends(&self.wgsl[declaration.start_in_wgsl..offset]).count();
        let text = read(&declaration.file).unwrap_or_default();
        let from_declaration = text.get(declaration.start_in_file..).unwrap_or_default();
        let lines_down = statement_ends(from_declaration).nth(statements_before).unwrap_or(0);
        let line = line_at(&text, declaration.start_in_file) + lines_down;
        ShaderFault { file: declaration.file.clone(), line, problem }
    }
}

fn name_of(declaration: &GlobalDeclaration) -> Option<String> {
    match declaration {
        GlobalDeclaration::Declaration(variable) => Some(variable.ident.to_string()),
        GlobalDeclaration::Function(function) => Some(function.ident.to_string()),
        GlobalDeclaration::Struct(structure) => Some(structure.ident.to_string()),
        GlobalDeclaration::TypeAlias(alias) => Some(alias.ident.to_string()),
        _ => None,
    }
}

/// The line, counted from 0, of each `;` and `{` outside a comment.
fn statement_ends(text: &str) -> impl Iterator<Item = usize> {
    text.lines().enumerate().flat_map(|(number, line)| {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        code.matches([';', '{']).map(move |_| number)
    })
}

/// Counted from 1.
fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn link_fault(error: wesl::Error, root: &str, read: ReadFile) -> ShaderFault {
    let diagnostic = wesl::Diagnostic::from(error);
    let file = diagnostic.detail.module_path.as_ref().map_or_else(|| root.into(), file_of);
    let offset = diagnostic.detail.span.as_ref().map_or(0, |span| span.start);
    let line = line_at(&read(&file).unwrap_or_default(), offset);
    ShaderFault { file, line, problem: diagnostic.error.to_string() }
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
