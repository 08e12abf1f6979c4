# Every Ruby that a check starts loads this file. It hooks each test runner when
# its classes are defined. It loads no gem, since Bundler may want another version.
module RondoHooks
  HOOKS = {}

  # Runs the block at the end of each definition of a class or module, until it returns true.
  # "ruby -r" loads its libraries before this file, so it may be defined already.
  def self.after_definition(name, &block)
    HOOKS[name] = block unless Object.const_defined?(name) && block.call(Object.const_get(name))
  end

  if ENV["RONDO_RECORDS"]
    %w[record rspec minitest test_unit].each { |name| load File.join(__dir__, "#{name}.rb") }
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |point|
      name = name_of.bind(point.self).call
      HOOKS.delete(name) if HOOKS[name]&.call(point.self)
    end.enable
  end
end
